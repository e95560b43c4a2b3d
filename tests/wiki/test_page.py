import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ai_memory.common import names
from ai_memory.wiki import editing, front_matter
from ai_memory.wiki.page import Page
from tests.support.wiki import SHOP

CLEAN = "---\ntitle: Größe\ntags: [db, 缓存]\npinned: true\n---\n\nFirst line\nSecond line\n"


def parse(content, path="notes/a.md"):
    return Page.parse(SHOP, path, content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n" + CLEAN,
        CLEAN.replace("---\n", "--- \n"),
        CLEAN.replace("[db, 缓存]", "db, 缓存"),
        CLEAN.replace("[db, 缓存]", "db 缓存"),
        CLEAN.replace("[db, 缓存]", "'#db #缓存'"),
        CLEAN.replace("[db, 缓存]", "#db #缓存"),
        CLEAN.replace(" [db, 缓存]", "\n  - db\n  - 缓存"),
        CLEAN.replace(" [db, 缓存]", "\n- db\n- '#缓存'"),
        CLEAN.replace("[db, 缓存]", """'["db", "缓存"]'"""),
        CLEAN.replace("title", "# a comment\nTitle").replace("tags", "TAGS"),
        CLEAN.replace("true", "Yes  # for good"),
    ],
)
def test_a_page_reads_the_same_however_it_was_saved(text):
    page = parse(text)
    assert (page.title, page.tags, page.pinned) == ("Größe", ("db", "缓存"), True)
    assert (page.body, page.warning) == ("First line\nSecond line\n", None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\ntitle: open fence\nthe body\n", "no closing"),
        ("---\nkind: note\ntitle: Fix: rounding\n---\nthe body\n", "not valid YAML on line 3"),
        ("---\na: 1\na: 2\n---\nthe body\n", "repeats the key `a` on line 3"),
        ("---\n- a\n---\nthe body\n", "key: value"),
        ("---\na: &a [*a]\n---\nthe body\n", "nested too deeply"),
        ("---\na: " + "x" * 40_000 + "\n---\nthe body\n", "over 32,000"),
        ("größe, the body".encode("cp1252"), "UTF-8"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_flaw_is_named_and_the_text_kept(text, cause):
    page = parse(text)
    assert cause in page.warning
    assert "the body" in page.body


def test_aliases_cannot_exhaust_memory():
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert "expands" in parse("\n".join(["---", "k0: &k0 x", *levels, "---"])).warning


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("```sh\n# a comment\n```\n## Part\n# Using C#\n", "Using C#"),
        ("# Closed #\n", "Closed"),
        ("no heading", "a"),
        ('---\ntitle: "\\ud83d\\ude00 \\udc80"\n---\n', "😀 \ufffd"),
        ("---\ntitle: 3.10\n---\n# Other", "3.10"),
        ("---\ntitle: 2026-01-02\n---\n", "2026-01-02"),
        ("---\n---\n# Empty", "Empty"),
    ],
)
def test_title(text, title):
    assert parse(text).title == title


def test_tags_in_the_body_count_as_in_obsidian():
    body = (
        "# Heading\n\n#infra/messaging and #größe, not C#, #123, a#b, `#code` or [x](#place).\n"
        "```c\n#include <a.h>\n```\nhttps://example.invalid/#part [[#heading]]\n"
    )
    assert parse(f"---\ntags: [db]\n---\n{body}").tags == ("db", "infra/messaging", "größe")


@pytest.mark.parametrize(
    "blank",
    ["{{date}}", "{{date:YYYY-MM-DD HH:mm}}", "{{date}} {{time}}", '<% tp.date.now("D: M") %>'],
)
def test_a_templates_blank_is_text_and_survives_a_write(blank):
    page = parse(f"---\ncreated: {blank}\ntags: [daily]\n---\ntext\n")
    assert (page.warning, page.get("created"), page.tags) == (None, blank, ("daily",))
    assert f"created: {blank}\n" in editing.rewritten(page, "new", {"pinned": True}).decode()


def test_kind_comes_from_the_folder_unless_stated():
    assert parse("", "gotchas/a.md").kind == "gotcha"
    assert parse("---\nkind: Fact\n---\n", "gotchas/a.md").kind == "fact"
    assert parse("", "sessions/a.md").tier == "episodic"


def test_links_leave_out_code_and_the_web():
    page = parse(
        "---\nrelations:\n  fixes: ['[[bug]]', notes/other.md]\n---\n"
        "[[one|label]] [[two#part]] [x](../my%20page.md#top) [y](https://example.com/a.md)\n"
        "`[[inline]]`\n```\n[[fenced]]\n```\n| [[three\\|cell]] |\n"
    )
    assert page.links == ("one", "two", "three", "../my page.md", "bug", "notes/other.md")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("12", 12),
        ("'12'", "12"),
        ("007", "007"),
        ("1.5", 1.5),
        ("no", "no"),
        ("12:30", "12:30"),
        ("", None),
        ("[True, ~, https://example.com/?a=1]", [True, None, "https://example.com/?a=1"]),
        ("\n  - b: 1\n    c: |\n      2", [{"b": 1, "c": "2\n"}]),
        ("ends in a tab\t", "ends in a tab"),
        (r'"\ud83d\ude00 \\ud83d \\\ud83d"', "😀 \\ud83d \\\ufffd"),
        (r"C:\udd00", r"C:\udd00"),
    ],
)
def test_how_a_value_is_typed(written, value):
    assert front_matter.split(f"---\na: {written}\n---\n").meta == {"a": value}


@pytest.mark.parametrize("opening", ["[", "{a: ", "- "])
def test_the_deepest_nesting_that_fits_is_a_flaw_and_no_crash(opening):
    nested = opening * (front_matter.MAX_LENGTH // len(opening) - 10)
    assert "nest" in parse(f"---\na:\n {nested}\n---\n").warning


@given(st.text(), st.text())
@example("a\u2028b\u2029: c", "")
@example("a\n---\nb: c", "---\nx: 1\n---\n")
def test_any_title_survives_being_generated(title, body):
    content = editing.generated({"title": title}, body)
    assert parse(content).meta["title"] == title
    assert editing.is_as_generated(content)
    assert not editing.is_as_generated(content + b"mine")


@given(st.text())
@example("con")
@example("NUL.txt")
@example("agents.md")
@example("\xa0shop\u2003")
@example("𠀀" * 100)
def test_made_names_are_portable(text):
    names.check_portable(f"{names.slug(text)}/{names.safe_name(text)}.md")
    assert names.is_plain(names.safe_name(text))


def test_slugs_are_readable():
    assert names.slug("Don't round: größe/缓存!") == "dont-round-größe-缓存"
    assert names.slug("word " * 50) == "-".join(["word"] * 12)
    assert names.safe_name("My API: v2") == "My API- v2"
