"""What is kept of the words of the user and the agent: trimmed, then redacted."""

from ai_memory_hooks.capture import trimming
from ai_memory_hooks.capture.injected import without_injected
from ai_memory_hooks.capture.redaction import clean
from ai_memory_hooks.capture.typed_by_user import typed_by_user, without_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_DECISION = 2_000


def prompt(text: str) -> dict[str, object]:
    typed = typed_by_user(without_injected(text))
    return {"text": _kept(typed, trimming.MAX_PROMPT), "by_program": bool(text and not typed)}


def message(text: str) -> str:
    return _kept(without_injected(text), trimming.MAX_REPLY)


def summary(text: str) -> str:
    """A compaction summary, without its draft and without the files that it quotes."""
    final = without_injected(text).rpartition("</analysis>")[2].strip()
    final = final.removeprefix("<summary>").removesuffix("</summary>")
    prose = "".join(final.split("```")[::2])
    return _kept(prose.strip(), trimming.MAX_PROMPT)


def plan(text: str) -> dict[str, object]:
    return {"text": _kept(text, trimming.MAX_PROMPT)}


def answers(arguments: "dict[str, Any]", result: object, text: str) -> dict[str, object]:
    from ai_memory_hooks.capture.decisions import answers_in

    return {
        "answers": [
            {"question": _kept(question, _MAX_DECISION), "answer": _kept(answer, _MAX_DECISION)}
            for question, answer in answers_in(arguments, result, text)
        ]
    }


def refusal(error: str) -> dict[str, object]:
    from ai_memory_hooks.capture.decisions import refusal_reason

    if (reason := refusal_reason(error)) is None:
        return {}
    return {"refused": True, "text": _kept(reason, _MAX_DECISION), "output": ""}


def _kept(text: str, limit: int) -> str:
    return clean(trimming.trim(without_private(text), limit))
