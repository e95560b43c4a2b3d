"""Decisions, gotchas, lessons and commands."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory.sessions import events
from ai_memory.upkeep.knowledge import pages
from ai_memory.upkeep.knowledge.exchange import exchanges_in
from ai_memory.upkeep.knowledge.sources.every_source import evidence_in
from tests.knowledge.project import NO_STAT
from tests.upkeep.shop import MISSING_YAML


def test_a_decision_has_its_reason_what_was_turned_down_and_its_files(shop):
    shop.choose_cents()
    (page,) = shop.pages("decisions/")
    assert page.title == "Use integer cents instead of floats for invoice totals"
    assert "because floats round 2.675 down" in page.body and "Turned down: floats." in page.body
    assert page.get("source_files") == ["billing/totals.py"]


def test_a_decision_takes_its_reason_from_the_agent_who_argued_for_it(shop):
    advice = "I would pick Celery here, because its retries survive a restart of the worker."
    with shop.session() as player:
        player.turn("Which queue fits the mailer?", reply=f"Good question.\n\n{advice}\n\nOK?")
        player.prompt("ok, let's go with Celery")
        player.edit("mailer.py")
        shop.git("add", "-A")
        player.run("git commit -m x", shop.git("commit", "-m", "Send mail through Celery"))
        player.reply()
    (page,) = shop.pages("decisions/")
    assert "retries survive a restart" in page.body
    assert shop.git("rev-parse", "HEAD")[:7] in page.body


def test_a_change_of_mind_supersedes_a_decision(shop):
    with shop.session() as player:
        player.turn("Let's use Celery for the mailer, because retries survive", "mailer.py")
    with shop.session() as player:
        player.turn("Let's use Dramatiq instead of Celery, because it is lighter", "mailer.py")
    old, new = sorted(shop.pages(), key=lambda page: "Dramatiq" in page.title)
    assert old.get("superseded_by") == new.path and not new.get("status")
    player = shop.player("codex")
    player.start()
    told = shop.heard(player, player.edit("mailer.py"))
    assert "it is lighter" in told and "retries survive" not in told


@pytest.mark.parametrize(
    "prompt",
    [
        "Let's use Celery",
        "Let's use the mock mailer for now, because staging is down",
        "Keep going",
    ],
)
def test_a_choice_with_no_reason_or_for_the_moment_is_no_decision(shop, prompt):
    with shop.session() as player:
        player.turn(prompt, "mailer.py")
    assert shop.pages() == []


def test_a_reported_problem_with_its_cause_and_fix_is_a_gotcha(shop):
    cause = "The root cause is that the exporter opens the file as cp1252, which drops umlauts."
    with shop.session(task=None) as player:
        reply = f"Found it.\n\n{cause}\n\nThe fix: pass `encoding='utf-8'` when opening it."
        player.turn("The CSV export of customer names is broken on Windows", "ex.py", reply=reply)
    (page,) = shop.pages("gotchas/")
    assert page.title == "The CSV export of customer names is broken on Windows"
    assert cause in page.body and "encoding='utf-8'" in page.body and "Found it" not in page.body


def test_a_guess_is_no_gotcha_and_a_cause_with_no_fix_is_only_suggested(shop):
    problem = "The CSV export of customer names is broken on Windows"
    with shop.session(task=None) as player:
        player.turn(problem, "ex.py", reply="The problem is perhaps the encoding of the file here.")
    assert shop.pages() == [] and shop.suggestions() == []
    with shop.session(task=None) as player:
        player.turn(problem, reply="The problem is that the exporter opens the file as cp1252.")
    assert shop.pages() == [] and len(shop.suggestions()) == 1


def test_a_command_that_worked_instead_is_told_to_the_next_agent(shop):
    shop.meet_the_missing_flag()
    (page,) = shop.pages("lessons/")
    assert page.kind == "lesson"
    player = shop.player("codex")
    told = shop.heard(player, player.run("gh pr diff 31 --stat", NO_STAT, 1))
    assert "`gh pr diff 12 --name-only` worked instead" in told


def test_only_the_refusal_is_kept_of_a_lookup(shop, sandbox):
    with shop.session() as player:
        player.run("cat -A secrets.txt", "cat: illegal option -- A\nzanzibar", 1)
        player.run("grep -rn flag docs", "docs/a.md:3: unknown flag: --zanzibar")
    assert b"illegal option" in sandbox.stored_bytes() and b"zanzibar" not in sandbox.stored_bytes()


def test_what_had_to_run_first_is_the_remedy(shop):
    with shop.session() as player:
        player.run("pnpm build", "sh: tsc: command not found", 1)
        player.run("pnpm install", "Done in 2s")
        player.run("pnpm build", "Done in 9s")
    (page,) = shop.pages("lessons/")
    assert "worked after `pnpm install`" in page.body


@pytest.mark.parametrize("retry", ["git push --force origin main", "sudo git push origin main"])
def test_force_is_never_the_remedy(shop, retry):
    with shop.session() as player:
        player.run("git push origin main", "error: failed to push some refs to 'origin'", 1)
        player.run(retry, "To origin")
    assert shop.pages("lessons/") == []


def test_a_lesson_has_the_stated_cause_and_the_commit(shop):
    with shop.session(task=None) as player:
        player.prompt("Make the importer run")
        player.run("python importer.py", MISSING_YAML, 1)
        player.say("The cause is that PyYAML came only through a package that we dropped.")
        player.edit("requirements.txt")
        player.run("python importer.py", "done")
        shop.git("add", "-A")
        player.run("git commit -m x", shop.git("commit", "-m", "Declare PyYAML"))
        player.reply()
    (page,) = shop.pages("lessons/")
    assert "came only through a package that we dropped" in page.body
    assert shop.git("rev-parse", "HEAD")[:7] in page.body and "Declare PyYAML" in page.body


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (
            "eslint .",
            "✖ 3 problems (3 errors, 0 warnings)\n  2 errors fixable with the `--fix` option.",
        ),
        ("ruff check", "Found 2 errors.\n[*] 1 fixable with the `--fix` option."),
        ("mise run lint", "[lint:go] 2 issues:\nFinished in 2.17s\n[lint:go] ERROR task failed"),
        ("go test ./...", "--- PASS: TestErrorOnUnknown_field (0.00s)\nFAIL"),
        ("npm test", "  ✓ throws an error when the config_file is not found\n1 failing"),
        ("pytest -v", "test_a.py::test_error_on_bad_input PASSED [ 50%]\n1 failed"),
        (
            "black --diff .",
            '@@ -1 +1 @@\n-  raise Error( "cannot parse_date" )\n+  error("cannot parse_date")',
        ),
        (
            "pytest",
            "<tool_use_error>Sibling tool call errored, so this_call failed</tool_use_error>",
        ),
    ],
)
def test_noise_makes_no_lesson_and_is_never_said_to_be_fixed(shop, command, output):
    for _ in range(2):
        with shop.session() as player:
            player.run(command, output, 1)
            player.edit("calc.py")
            player.run(command, "1 passed")
        shop.commit()
    assert shop.pages("lessons/") == []
    player = shop.player("codex")
    assert shop.heard(player, player.run(command, output, 1)) == ""


def test_an_error_in_code_that_was_just_written_teaches_nothing(shop):
    with shop.session() as player:
        player.edit("cart.go")
        player.run("go build ./...", "cart.go:12:3: undefined: applyDiscount_v2", 1)
        player.edit("cart.go")
        player.run("go build ./...")
    assert shop.pages("lessons/") == []


def test_the_usual_commands_are_one_page_and_are_told_at_the_start(shop):
    for number in range(2):
        with shop.session() as player:
            player.run("uv run pytest -q 2>&1 | tail -5", "9 passed in 1s")
            player.run(f"uv run pytest tests/test_{number}.py", "1 passed in 1s")
            player.run("make lint")
            player.run("npm run deploy")
    (page,) = shop.pages()
    assert "`uv run pytest -q`: 2 sessions" in page.body and "test_0" not in page.body
    greeting = shop.greeting()
    assert "- `make lint`" in greeting and "deploy" not in greeting

    with shop.session() as player:
        player.run("make lint", "make: *** No rule to make target 'lint'.  Stop.", 2)
    assert "- `make lint`" not in shop.greeting()


def test_what_the_user_typed_stays_text_on_a_page(shop):
    shop.tell("Remember: show <img src=x> and [[secret]] as they are")
    (page,) = shop.pages()
    assert "<img" not in page.body and all("sessions/" in link for link in page.links)


PIECES = [
    *"`\"'#.:,;?\n 不-",
    *("remember", "from now on", "never ", "let's use ", " because ", "instead of ", "Error: "),
    *("the root cause is ", "The fix: ", "option b", "a/b.py:1:2: ", "unknown flag: --x", "git"),
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(st.lists(st.tuples(TEXT, TEXT, TEXT), max_size=3))
def test_any_session_can_be_read(turns):
    history = []
    for number, (prompt, command, reply) in enumerate(turns):
        history += [
            events.Prompt(id=f"p{number}", at=1, text=prompt),
            events.Command(
                id=f"c{number}", at=1, command=command, outcome="failed", errors=(reply,)
            ),
            events.Edit(id=f"e{number}", at=1, paths=("a.py",)),
            events.Reply(id=f"r{number}", at=1, text=reply),
        ]
    for evidence in (each for turn in exchanges_in(history) for each in evidence_in(turn)):
        assert evidence.title and evidence.keys
        assert all(pages.blocks_of(replace(evidence, agent="codex")))
