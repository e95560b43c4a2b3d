import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from ai_memory.projects.project import Project
from ai_memory.wiki import history
from ai_memory.wiki.editing import TextEdit, patched
from ai_memory.wiki.page import MAX_PAGE_BYTES, Page, RedactedLine
from ai_memory.wiki.writing import Draft
from ai_memory_hooks.capture.redaction import MARK
from ai_memory_hooks.errors import ConflictError, NotFoundError, TooLargeError, UserError
from tests.support.agents import MADE_UP_TOKEN
from tests.support.wiki import SHOP, save, started_wiki

SECTIONS = "# Title\n\n## One\n\nfirst\n\n### Deep\n\n```\n## Two\n```\n\n## Two\n\nsecond\n"


def test_a_write_is_on_disk_and_announced_before_it_returns(wiki, git):
    page = wiki.write(SHOP, "gotchas/größe", "# Size", author="codex", meta={"tags": ["db"]})
    assert wiki.changes == ["shop/gotchas/größe.md"]
    text = wiki.file(SHOP, page.path).read_text("utf-8")
    assert text == "---\ntype: Gotcha\ntags:\n  - db\n---\n\n# Size\n"
    wiki.flush()
    assert git("log", "--format=%an %s") == "codex Update default/shop/gotchas/größe.md\n"
    assert git("status", "--porcelain") == ""


def test_unknown_keys_comments_and_line_endings_are_kept(wiki, sandbox):
    mine = "---\n# why\ntype: Note\nTitle: Old\nmine: 'x'  # keep\ngone: 1\n---\n\nold\n"
    save(sandbox.folder, "a.md", mine.replace("\n", "\r\n"))
    page = wiki.write(SHOP, "a.md", "new", author="me", meta={"title": "New", "gone": None})
    expected = "---\n# why\ntype: Note\nTitle: New\nmine: 'x'  # keep\n---\n\nnew\n"
    assert page.content.decode() == expected.replace("\n", "\r\n")


def test_front_matter_in_the_body_is_not_doubled(wiki):
    page = wiki.write(SHOP, "a.md", "---\ntitle: Mine # kept\n---\ntext", author="me")
    assert (page.title, page.body) == ("Mine", "text\n")
    assert b"# kept" in page.content


def test_of_racing_writers_with_one_expected_version_one_wins(wiki):
    version = wiki.write(SHOP, "a.md", "start", author="me").version

    def attempt(number):
        try:
            return wiki.write(SHOP, "a.md", f"{number}", author="me", expected_version=version)
        except ConflictError:
            return None

    with ThreadPoolExecutor(8) as pool:
        (winner,) = filter(None, pool.map(attempt, range(8)))
    assert wiki.read(SHOP, "a.md").version == winner.version


def test_a_refused_batch_writes_nothing(wiki):
    wiki.write(SHOP, "taken.md", "x", author="me")
    drafts = [Draft(SHOP, "new.md", "x"), Draft(SHOP, "taken.md", "y", create_only=True)]
    with pytest.raises(ConflictError, match="already exists"):
        wiki.write_many(drafts, author="me")
    assert wiki.paths(SHOP) == ["taken.md"]


def test_a_batch_that_the_disk_refuses_is_undone(wiki, sandbox, git):
    save(sandbox.folder, "file", "in the way of a folder")
    with pytest.raises(UserError, match="cannot be written"):
        wiki.write_many([Draft(SHOP, "a.md", "x"), Draft(SHOP, "file/b.md", "y")], author="me")
    assert wiki.paths(SHOP) == []
    wiki.flush()
    assert git("status", "--porcelain") == ""


def test_paths_that_escape_or_are_not_portable_are_refused(wiki):
    escaping = ["../x", "/tmp/x", "a/../../x", "..\\x", "C:\\x", ".git/config", "a//b", "", "a\0"]
    not_portable = [
        "con.md",
        "a/LPT1/b",
        "a:b",
        "what?",
        "a./b",
        "a.md/b",
        "x" * 300,
        "_home.md",
        "a#b",
    ]
    for path in escaping + not_portable:
        with pytest.raises(UserError):
            wiki.write(SHOP, path, "x", author="me")
    with pytest.raises(UserError):
        wiki.write(Project("..", "shop"), "a.md", "x", author="me")
    assert list(wiki.scan()) == []


def test_links_on_the_disk_are_never_followed(wiki, sandbox):
    outside = sandbox.root / "outside"
    outside.mkdir()
    (outside / "private.md").write_text("private")
    project = save(sandbox.folder, "a.md", "x").parent
    (project / "door").symlink_to(outside)
    (project / "b.md").symlink_to(outside / "private.md")
    for path in ("door/private.md", "door/new.md", "b.md"):
        with pytest.raises(NotFoundError):
            wiki.read(SHOP, path)
        with pytest.raises(UserError, match="is a link"):
            wiki.write(SHOP, path, "x", author="me")
    assert [path for (_, path), _ in wiki.scan()] == ["a.md"]
    assert [file.read_text() for file in outside.iterdir()] == ["private"]


def test_names_never_differ_by_case_alone(wiki):
    wiki.write(SHOP, "Notes/Café.md", "x", author="me")
    for twin in ("notes/café.md", "Notes/Cafe\u0301.md"):
        with pytest.raises(ConflictError, match="one file"):
            wiki.write(SHOP, twin, "y", author="me")
    assert wiki.write(SHOP, "NOTES/b.md", "y", author="me").path == "Notes/b.md"
    assert wiki.spelling(SHOP, "notes/CAFÉ") == "Notes/Café.md"


@pytest.mark.parametrize("body", ["x" * (MAX_PAGE_BYTES + 1), "字" * 400_000], ids=["ascii", "cjk"])
def test_a_page_over_the_limit_is_refused(wiki, body):
    with pytest.raises(TooLargeError, match="1 MiB"):
        wiki.write(SHOP, "big.md", body, author="me")
    assert wiki.count() == 0


def test_secrets_reach_no_file(wiki, sandbox, git):
    wiki.write(SHOP, "a.md", f"use {MADE_UP_TOKEN}", author="me", meta={"tags": [MADE_UP_TOKEN]})
    wiki.patch(
        SHOP, "a.md", [TextEdit("add_section", MADE_UP_TOKEN, heading=MADE_UP_TOKEN)], author="me"
    )
    with pytest.raises(UserError, match="secret"):
        wiki.write(SHOP, f"{MADE_UP_TOKEN}.md", "x", author="me")
    assert MADE_UP_TOKEN.encode() not in sandbox.stored_bytes()
    wiki.flush()
    assert MADE_UP_TOKEN not in git("log", "-p")


def test_patches_change_only_what_they_name(wiki, sandbox):
    save(sandbox.folder, "a.md", "---\nodd:   spacing\n---\n" + SECTIONS)
    edits = [
        TextEdit("append", "more", heading="one"),
        TextEdit("replace_section", "2nd", heading="## Two"),
        TextEdit("add_section", "third", heading="Three"),
        TextEdit("replace_text", "1st", old="first"),
        TextEdit("append", "end"),
    ]
    assert wiki.patch(SHOP, "a.md", edits, author="me").content.decode() == (
        "---\nodd:   spacing\n---\n# Title\n\n## One\n\n1st\n\n### Deep\n\n```\n## Two\n```\n\n"
        "more\n\n## Two\n\n2nd\n\n## Three\n\nthird\n\nend\n"
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("section", "rest"),
    [
        ("old", "Next\n---\n\nkept\n\n\n"),
        ("old", "Next\n====\nkept"),
        ("old", "   ## Next ##\nkept\n"),
        ("old", "##\nkept\n"),
        ("old", "##\xa0Next\nkept\n"),
        ("old\n\n---\n\nold", "## Next\n"),
        ("````\n```\n## old\n````", "## Next\n"),
        ("~~~\nold\n---\n~~~", "## Next\n"),
        ("    ```\n    ## old", "## Next\n"),
        ("<!--\n## old\n```\n-->", "## Next\n"),
        ("> ## old\n\n- old\n  ## old", "## Next\n"),
        ("| old |\n|---|\n| old |\n---", "## Next\n"),
    ],
)
def test_replacing_a_section_touches_no_other_byte(section, rest, ending):
    def saved(text):
        return f"\ufeff# Title\n\n\n## One\n\n{text}\n\n{rest}".replace("\n", ending).encode()

    old = Page.parse(SHOP, "a.md", saved(section))
    assert patched(old, [TextEdit("replace_section", "new", heading="One")]) == saved("new")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("One\n---\nold\n\nTwo\n---\nkept\n", "One\n---\n\nnew\n\nTwo\n---\nkept\n"),
        ("## One\n<p>\nold\n</p>\n## Two\nkept\n", "## One\n\nnew\n\n## Two\nkept\n"),
        ("a\r\nb\n## One\nold\n## Two\r\nc\n", "a\r\nb\n## One\n\nnew\n\n## Two\r\nc\n"),
    ],
)
def test_a_section_is_found_however_it_is_written(before, after):
    old = Page.parse(SHOP, "a.md", before.encode())
    assert patched(old, [TextEdit("replace_section", "new", heading="One")]) == after.encode()


def with_one_replaced(text, new="new"):
    old = Page.parse(SHOP, "a.md", text.encode())
    return patched(old, [TextEdit("replace_section", new, heading="One")]).decode()


@pytest.mark.parametrize("heading", ["Two\n---", "Two\n==="])
@pytest.mark.parametrize(
    "block", ["- a\n- b", "1. a", "> a", "| a |\n|---|\n| 1 |", "<details>\n</details>"]
)
def test_an_underlined_heading_right_below_a_block_ends_the_section(block, heading):
    rest = f"{heading}\nkept\n"
    assert with_one_replaced(f"## One\n{block}\n{rest}") == f"## One\n\nnew\n\n{rest}"


def test_a_heading_in_html_ends_the_section():
    rest = '<h2 id="two">Two</h2>\nkept\n'
    assert with_one_replaced(f"## One\nold\n\n{rest}") == f"## One\n\nnew\n\n{rest}"


@pytest.mark.parametrize(
    "section", ["$$\nx\n=\ny\n$$", "- a\n---\nold", "| a |\n|---|\n| 1 |\n---"]
)
def test_a_formula_or_a_rule_ends_no_section(section):
    assert with_one_replaced(f"## One\n{section}\n") == "## One\n\nnew\n"


def test_footnotes_and_link_addresses_that_other_sections_use_stay():
    top = "See[^1] the [Manual].\n\n## One\n\n"
    used = "[^1]: First\n    and more\n[manual]: https://example.invalid\n"
    assert with_one_replaced(f"{top}old[^2]\n\n{used}[^2]: Second\n") == f"{top}new\n\n{used}"


def test_a_heading_that_is_sent_along_is_not_doubled():
    assert with_one_replaced("## One\nold\n", "## One\n\nnew") == "## One\n\nnew\n"


@pytest.mark.parametrize("opening", ["```sh", "<!-- draft"])
def test_a_section_with_no_clear_end_is_not_replaced(opening):
    old = Page.parse(SHOP, "a.md", f"## One\n\n{opening}\nold\n\n## Two\n\nkept\n".encode())
    with pytest.raises(ConflictError, match="never closed"):
        patched(old, [TextEdit("replace_section", "new", heading="One")])


def test_a_page_that_only_looks_like_secrets_is_saved_whole(wiki):
    body = (
        "SORT_KEY=created_at\ncredentials: 'include'\napi_key=settings.api_key\n`MAX_TOKEN=4096`\n"
        "The file starts with -----BEGIN PRIVATE" + " KEY----- and is never committed.\n\n## Next\n"
    )
    page = wiki.write(SHOP, "a.md", body, author="me")
    assert (page.body, page.redacted) == (body, ())
    page = wiki.patch(SHOP, "a.md", [TextEdit("append", body)], author="me")
    assert (page.body, page.redacted) == (f"{body}\n{body}", ())


def test_a_write_names_the_lines_that_it_redacted(wiki):
    body = f"was {MARK}\nuse {MADE_UP_TOKEN}\nlast"
    page = wiki.write(SHOP, "a.md", body, author="me", meta={"password": "hunter22"})
    assert page.redacted == (RedactedLine(3, f"password: '{MARK}'"), RedactedLine(7, f"use {MARK}"))
    assert page.content.decode().split("\n")[6:] == [f"use {MARK}", "last", ""]


def test_a_patch_redacts_its_own_lines_by_the_labels_around_them(wiki, sandbox):
    mine = "token=typed4myself\n- name: DB_PASSWORD\n"
    save(sandbox.folder, "a.md", f"{mine}  value: tbd\n")
    page = wiki.patch(SHOP, "a.md", [TextEdit("replace_text", "hunter22", old="tbd")], author="me")
    assert page.body == f"{mine}  value: {MARK}\n"
    assert page.redacted == (RedactedLine(3, f"  value: {MARK}"),)


def test_a_change_to_the_front_matter_leaves_a_hand_written_body(wiki, sandbox):
    save(sandbox.folder, "a.md", "token=typed4myself\n")
    body = wiki.read(SHOP, "a.md").body
    assert wiki.write(SHOP, "a.md", body, author="me", meta={"pinned": True}).body == body


def test_appending_to_a_page_that_is_all_front_matter(wiki, sandbox):
    save(sandbox.folder, "a.md", "---\ntitle: Bare\n---")
    page = wiki.patch(SHOP, "a.md", [TextEdit("append", "text")], author="me")
    assert (page.title, page.body) == ("Bare", "text\n")


def test_a_patch_that_does_not_fit_changes_nothing(wiki):
    version = wiki.write(SHOP, "a.md", SECTIONS, author="me").version
    with pytest.raises(NotFoundError, match="'One', 'Deep', 'Two'"):
        wiki.patch(
            SHOP, "a.md", [TextEdit("append", "x"), TextEdit("append", "x", "Six")], author="me"
        )
    with pytest.raises(ConflictError, match="2 times"):
        wiki.patch(SHOP, "a.md", [TextEdit("replace_text", "x", old="Two")], author="me")
    assert wiki.read(SHOP, "a.md").version == version


def test_a_generated_page_yields_to_a_persons_edit(wiki, sandbox):
    def generate(wiki, body):
        return wiki.write_generated(SHOP, "sessions/a.md", {"title": "A"}, body, author="codex")

    assert generate(wiki, "one") and generate(wiki, "two") and generate(wiki, "two")
    assert wiki.changes == ["shop/sessions/a.md"] * 2
    assert history.revisions(wiki, SHOP, "sessions/a.md")[0].author == "codex"
    wiki.close()
    file = wiki.file(SHOP, "sessions/a.md")
    file.write_text(file.read_text() + "my note\n")
    shutil.rmtree(sandbox.folder.index, ignore_errors=True)
    again = started_wiki(sandbox.folder)
    assert not generate(again, "three")
    again.close()
    assert file.read_text().endswith("two\nmy note\n")


def test_the_home_page_lists_pages_but_is_not_one(wiki):
    wiki.write(SHOP, "decisions/db.md", "# Use [Postgres]", author="me")
    wiki.flush()
    home = wiki.file(SHOP, "_home.md")
    assert "[[default/shop/decisions/db|Use Postgres]]" in home.read_text()
    assert [page.path for page in wiki.recent([SHOP], 10)] == ["decisions/db.md"]
    assert wiki.count() == len(list(wiki.scan())) == 1
    home.write_text("mine")
    wiki.write(SHOP, "b.md", "x", author="me")
    wiki.flush()
    assert home.read_text() == "mine"
    assert "shop/_home.md" not in wiki.changes
