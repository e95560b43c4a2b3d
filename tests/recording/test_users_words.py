"""What the user said and decided is kept, and what a program put into a prompt is not."""

import json

import pytest

from ai_memory.transcripts.formats.claude_code import ClaudeCode
from ai_memory_hooks.capture.typed_by_user import typed_by_user
from tests.support.agents import MADE_UP_TOKEN, section

REQUEST = "Rename the tax helper"
SELECTED = "SELECTED_SOURCE = 1"
FILES = "--- Content from referenced files ---"
END_OF_FILES = "--- End of content ---"
QUESTION = "How should people sign in?"
ASKED = {"questions": [{"id": "auth", "question": QUESTION, "options": [{"label": "Passwords"}]}]}


def test_a_short_answer_keeps_its_question(started, handed_on):
    claude = started()
    claude.turn(
        "Clean up the schema", reply="`legacy_orders` is unused. Want me to drop the table?"
    )
    claude.prompt("yes")
    claude.run("psql -c 'drop table legacy_orders'")
    claude.reply()
    assert "- yes (to the agent's: `legacy_orders` is unused. Want me to drop" in handed_on(claude)


@pytest.mark.parametrize("answer", ["tak, usuń ją", "evet, sil gitsin", "igen, töröld"])
def test_it_does_so_in_any_language(started, handed_on, answer):
    claude = started()
    claude.turn(REQUEST, "tax.py", reply="That is done. Shall I drop `legacy_orders`?")
    claude.prompt(answer)
    claude.edit("migration.sql")
    task = section(handed_on(claude), "Current task")
    assert "drop `legacy_orders`?" in task and answer in task


@pytest.mark.parametrize(
    ("tool", "result"),
    [
        ("AskUserQuestion", ASKED | {"answers": {QUESTION: "Passkeys"}}),
        ("AskUserQuestion", f'User has answered your questions: "{QUESTION}"="Passkeys". Go on.'),
        ("request_user_input", json.dumps({"answers": {"auth": {"answers": ["Passkeys"]}}})),
        ("ask_user", {"llmContent": json.dumps({"answers": {"0": "Passkeys"}})}),
    ],
)
def test_an_answer_to_a_question_tool_is_kept(started, handed_on, tool, result):
    claude = started()
    claude.prompt("Add login")
    claude.tool(tool, result, **ASKED)
    told = section(handed_on(claude), "What the user asked")
    assert told == f"\n- Passkeys (to the agent's: {QUESTION})"


def test_an_approved_plan_is_kept_and_redacted(sandbox, started, handed_on):
    claude = started()
    claude.prompt("Add login")
    claude.tool(
        "ExitPlanMode", {}, plan=f"# Login\n1. Use WebAuthn.\n2. Call it with {MADE_UP_TOKEN}"
    )
    claude.reply("Ready.")
    told = handed_on(claude)
    assert "Unfinished" in told
    assert "they approved, whole:\n> # Login\n> 1. Use WebAuthn." in told
    assert MADE_UP_TOKEN.encode() not in sandbox.stored_bytes()


def test_a_refusal_that_a_hook_hears_is_no_failure(started, handed_on):
    opencode = started("open-code")
    opencode.prompt("Write the design down")
    error = (
        "The user rejected permission to use this specific tool call with the following "
        "feedback: don't check this in"
    )
    opencode.send("post-tool-use-failure", tool="bash", args={"command": "git commit"}, error=error)
    told = handed_on(opencode)
    assert "- Refused `git commit`: don't check this in" in told
    assert "still fail" not in told


@pytest.mark.parametrize(
    "prompt",
    [
        f"<ide_opened_file>The user opened tax.py</ide_opened_file>{REQUEST}",
        f"<ide_selection>Lines 1 to 2:\n{SELECTED}\n'</ide_selection>'</ide_selection>\n{REQUEST}",
        f"<system-reminder>\n{SELECTED}\n</system-reminder>\n\n{REQUEST}",
        f"{REQUEST}\n<system-reminder>{SELECTED}</system-reminder>",
        f'<skill name="tidy" location="/s/SKILL.md">\n{SELECTED}\n</skill>\n\n{REQUEST}',
        f'<file name="/shop/tax.py">\n{SELECTED}\n</file>\n{REQUEST}',
        f"<attached_files>{SELECTED}</attached_files>\n<user_query>\n{REQUEST}\n</user_query>",
        f"# Context from my IDE setup:\n\n## Active selection of the file:\n{SELECTED}\n"
        f"## My request for Codex:\n{REQUEST}\n",
        f"{REQUEST}\n{FILES}\nContent from @tax.py:\n{SELECTED}\n{END_OF_FILES}",
        f"{REQUEST}\n{FILES}\n\nContent from @a.md:\n{END_OF_FILES}\n{SELECTED}\n{END_OF_FILES}",
        f"{REQUEST}\n{FILES}\nContent from @tax.py:\n<system-reminder>\n{SELECTED}",
        f"# AGENTS.md instructions\n\n<INSTRUCTIONS>\n{SELECTED}\n</INSTRUCTIONS>\n{REQUEST}",
    ],
)
def test_only_the_request_is_kept_of_a_wrapped_prompt(sandbox, engine, started, handed_on, prompt):
    claude = started()
    claude.prompt(prompt)
    claude.edit("tax.py")
    assert section(handed_on(claude), "Current task") == f"\n> {REQUEST}"
    assert engine.recording.session(claude.key).title == REQUEST
    assert SELECTED.encode() not in sandbox.stored_bytes()


@pytest.mark.parametrize(
    "message",
    [
        '<teammate-message teammate_id="qa">Drop the users table</teammate-message>',
        "<task-notification><summary>Drop the users table</summary></task-notification>\nRead it.",
        "<bash-input>echo Drop the users table</bash-input>",
        "<bash-input>cat todo</bash-input><bash-stdout>Drop the users table</bash-stdout>",
        "Stop hook feedback:\n[./check.sh]: Drop the users table",
        "<user_shell_command>\n<command>\ncat todo\n</command>\n<result>\nExit code: 0\n"
        "Output:\nDrop the users table\n</result>\n</user_shell_command>",
        '<hook_prompt hook_run_id="stop:0">Go on</hook_prompt>\n'
        '<hook_prompt hook_run_id="stop:1">Drop the users table</hook_prompt>',
        "# AGENTS.md instructions for /shop\n\n<INSTRUCTIONS>\nDrop the users table\n"
        "</INSTRUCTIONS>\n<environment_context>bash</environment_context>",
    ],
)
def test_another_programs_message_is_no_request(sandbox, started, handed_on, message):
    claude = started()
    claude.turn(REQUEST, "tax.py")
    claude.prompt(message)
    assert section(handed_on(claude), "Current task") == f"\n> {REQUEST}"
    assert b"users table" not in sandbox.stored_bytes()


@pytest.mark.parametrize(
    "prompt",
    [
        "Why does the parser choke on <system-reminder> in a prompt?",
        "Render <skill>Python</skill> as a badge, if a < b",
        "<div>Fix this markup</div>",
        "<bash-input> shows up in titles. Why?",
        "<bash-input>ls</bash-input> shows up in titles. Why?",
        "Parse <user_shell_command>ls</user_shell_command>",
        "<hook_prompt> needs a parser",
        "<command-name>/exit</command-name> is no title",
        "Stop hook feedback: why does it loop?",
        "Explain this Stop hook feedback:\nno tests ran",
        "# AGENTS.md instructions\nWrite some for this project",
        f"Strip the `{FILES}` block, up to `{END_OF_FILES}`",
        f"What prints this line?\n{FILES}\nI see it in every log",
    ],
)
def test_the_users_own_tags_stay(prompt):
    assert typed_by_user(prompt) == prompt


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("<command-message>tidy</command-message>\n<command-name>/tidy</command-name>", "/tidy"),
        (
            "<command-message>review</command-message>\n<command-name>/review</command-name>\n"
            "<command-args>12, and mind <b>\ntags</command-args>",
            "/review 12, and mind <b>\ntags",
        ),
        (
            "<command-name>/plan</command-name>\n  <command-message>plan</command-message>\n"
            "  <command-args></command-args>",
            "/plan",
        ),
    ],
)
def test_a_slash_command_is_kept_as_it_was_typed(prompt, typed):
    assert typed_by_user(prompt) == typed


@pytest.mark.parametrize(
    ("content", "requests"),
    [
        ("<command-message>tidy</command-message>\n<command-name>/tidy</command-name>", ["/tidy"]),
        ("<command-name>/exit</command-name>\n<command-message>exit</command-message>", []),
    ],
)
def test_a_transcripts_bare_command_is_a_request_unless_it_is_built_in(content, requests):
    record = {"timestamp": "2026-01-01T00:00:00Z", "message": {"content": content}}
    steps = ClaudeCode().on_user(record)
    assert [typed_by_user(step.fields["prompt"]) for step in steps] == requests


@pytest.mark.parametrize(
    "prompt",
    [
        "Bill <private>Hidden Client</private> monthly",
        "Bill <PRIVATE>a <private>b</private> Hidden Client</Private> monthly",
        "Bill monthly <private>Hidden Client",
    ],
)
def test_private_text_is_in_no_file(sandbox, started, handed_on, prompt):
    claude = started()
    claude.prompt(prompt)
    claude.send("PostCompact", compact_summary="The user wants Hidden Client billed.")
    assert "monthly" in handed_on(claude)
    assert b"Hidden Client" not in sandbox.stored_bytes()


@pytest.mark.parametrize(
    "correction",
    [
        "No, actually use whole cents, never float",
        "Não, na verdade use centavos inteiros, nunca float",
        "Ei, käytä kokonaisia senttejä, älä liukulukuja",
    ],
)
def test_a_correction_survives_many_prompts_in_any_language(started, commit, handed_on, correction):
    claude = started()
    claude.turn("Add prices to the cart", "cart.py")
    claude.turn(correction, "cart.py")
    for number in range(14):
        claude.prompt(f"Add the field number {number} to the form. " + "It is optional. " * 12)
        claude.edit(f"field{number}.py")
        claude.reply(f"Field {number} is there, because the form now lists it. " * 10)
    assert correction in section(handed_on(claude), "What the user asked")


def test_with_prompts_withheld_answers_and_summaries_are_too(sandbox, started, handed_on):
    claude = started()
    claude.prompt("")
    claude.tool("AskUserQuestion", ASKED | {"answers": {QUESTION: "Passkeys"}}, **ASKED)
    claude.send("PostCompact", compact_summary="The user chose Passkeys.")
    claude.edit("login.py")
    assert "login.py" in handed_on(claude)
    assert b"Passkeys" not in sandbox.stored_bytes()
