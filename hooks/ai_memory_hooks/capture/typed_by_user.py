"""Separates what the user typed from what an editor, a skill or another agent added to it."""

PRIVATE_MARK = "[private]"

# A prompt that opens with one of these is another program's from start to end.
_MESSAGE_TAGS = (
    "task-notification",
    "teammate-message",
    "subagent_notification",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "bash-stdout",
    "bash-stderr",
    "turn_aborted",
)
# These wrap context that was put before or after the request. So does any tag `ide_…`.
_CONTEXT_TAGS = (
    *_MESSAGE_TAGS,
    "system-reminder",
    "system_reminder",
    "skill",
    "environment_context",
    "environment_details",
    "user_instructions",
    "additional_data",
    "attached_files",
    "attachments",
    "editorContext",
    "current_datetime",
)
# Where one of these is present, it holds the whole request.
_REQUEST_TAGS = ("USER_REQUEST", "user_query", "user_input", "userRequest")
# Codex's editor extension and app list open files and the selection, then give this heading.
_CODEX_OPENINGS = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_CODEX_REQUEST = "\n## My request"
# A shell command that the user ran past the agent, or a hook's answer. Only at a prompt's start.
_LEADING_TAGS = ("bash-input", "user_shell_command", "hook_prompt")
_CODEX_INSTRUCTIONS = "# AGENTS.md instructions"
# Gemini CLI and Qwen Code put the text of each `@path` between these lines.
_FILES_OPENING = "\n--- Content from referenced files ---\n"
_FILES_CLOSING = "\n--- End of content ---"


def typed_by_user(prompt: str) -> str:
    """Empty if the user typed none of it."""
    # Files go first, since their text may hold any of the other marks.
    prompt = _without_preamble(_without_referenced_files(prompt).strip())
    if _tag_at(prompt, 0) in _MESSAGE_TAGS or _is_hook_feedback(prompt):
        return ""
    typed = _without_context(prompt)
    if command := _slash_command(typed):
        return command
    if typed.startswith(_CODEX_OPENINGS):
        _, heading, request = typed.rpartition(_CODEX_REQUEST)
        return request.partition(":")[2].strip() if heading else ""
    if (tag := _tag_at(typed, 0)) in _REQUEST_TAGS:
        return typed.partition(">")[2].partition(f"</{tag}>")[0].strip()
    if not typed and prompt.startswith('<skill name="'):
        return "/" + prompt.split('"')[1]  # Calling the skill was the whole request.
    return typed


def without_private(text: str) -> str:
    """Leaves out `<private>…</private>`. One that is never closed runs to the end."""
    if "<" not in text or "<private>" not in text.lower():
        return text
    import re

    kept, depth = [], 0
    for part in re.split(r"(?i)(</?private>)", text):
        if part.lower() == "<private>":
            if depth == 0:
                kept.append(PRIVATE_MARK)
            depth += 1
        elif depth == 0:
            kept.append(part)
        elif part.lower() == "</private>":
            depth -= 1
    return "".join(kept)


def _without_referenced_files(prompt: str) -> str:
    request, opening, files = prompt.partition(_FILES_OPENING)
    if not opening:
        return prompt
    # The last closing line counts, since a file may hold one too.
    _, closing, rest = files.rpartition(_FILES_CLOSING)
    if closing:
        return request.rstrip() + rest
    is_cut_short = files.lstrip().startswith("Content from ")
    return request if is_cut_short else prompt


def _without_preamble(prompt: str) -> str:
    if prompt.startswith(_CODEX_INSTRUCTIONS) and "\n<INSTRUCTIONS>" in prompt:
        _, closer, rest = prompt.rpartition("</INSTRUCTIONS>")
        return rest.strip() if closer else ""
    tag = _tag_at(prompt, 0)
    if tag not in _LEADING_TAGS:
        return prompt
    _, closer, rest = prompt.rpartition(f"</{tag}>")
    if not closer or _goes_on_as_a_sentence(rest):
        return prompt  # The user only speaks of the tag.
    return rest.strip()


def _goes_on_as_a_sentence(rest: str) -> bool:
    return bool(rest) and not rest.startswith(("\n", "\r", "<"))


def _is_hook_feedback(prompt: str) -> bool:
    """Claude Code gives it a first line of its own, such as `Stop hook feedback:`."""
    event, mark, _ = prompt[:60].partition(" hook feedback:\n")
    return bool(mark) and event.isalpha()


def _slash_command(prompt: str) -> str:
    """`/review 12`, which Claude Code spells out in three tags. Empty for any other prompt."""
    if not prompt.startswith(("<command-message>", "<command-name>")):
        return ""
    if not prompt.endswith(("</command-name>", "</command-message>", "</command-args>")):
        return ""  # The user only speaks of the tags.
    name = prompt.partition("<command-name>")[2].partition("</command-name>")[0].strip()
    if not name:
        return ""
    arguments = prompt.partition("<command-args>")[2].rpartition("</command-args>")[0]
    return f"/{name.removeprefix('/')} {arguments.strip()}".rstrip()


def _without_context(prompt: str) -> str:
    kept: list[str] = []
    done = position = 0
    while (start := prompt.find("<", position)) >= 0:
        position = start + 1
        tag = _tag_at(prompt, start)
        if not _is_context(tag, prompt, start):
            continue
        closer = f"</{tag}>"
        # A selection is a file's text, which may hold that very tag.
        end = prompt.rfind(closer) if tag == "ide_selection" else prompt.find(closer, start)
        if end < start:
            if prompt[done:start].strip() or any(kept):
                break  # The user only speaks of the tag.
            return ""
        kept.append(prompt[done:start].strip())
        done = position = end + len(closer)
    return "\n".join(filter(None, [*kept, prompt[done:].strip()]))


def _is_context(tag: str, prompt: str, start: int) -> bool:
    if tag == "file":  # What pi puts in for `@path`.
        return prompt.startswith('<file name="', start)
    if tag in ("skill", "attachments"):  # Ordinary words, which the user's own XML may have.
        return start == 0
    return tag in _CONTEXT_TAGS or tag.startswith("ide_")


def _tag_at(text: str, start: int) -> str:
    if not text.startswith("<", start):
        return ""
    words = text[start + 1 : start + 40].partition(">")[0].split()
    return words[0] if words else ""
