import re
from collections.abc import Iterator
from pathlib import Path

from ai_memory.json_object import Json
from ai_memory.transcripts.transcript import Format, Step, seconds, text_in
from ai_memory_hooks.agents.profile import Moment

# Claude Code files these under the user's name, though the user never typed them.
_NOT_TYPED = ("<command-", "<local-command", "<bash-", "<task-notification", "<system-reminder")
_COMMAND = re.compile(r"<command-name>(.*?)</command-name>.*<command-args>(.+?)</command-", re.S)


class ClaudeCode(Format):
    place, pattern, notes = "projects", "*/*.jsonl", "memory"
    bookkeeping = tuple(
        "api-request attachment atis- call- cost- file-history last-prompt permission- progress "
        "queue- summary system tools-used custom-title ai-title agent- mode pr-link tag".split()
    )

    def origin(self, path: Path, record: Json) -> tuple[str, str, float] | None:
        if record["isSidechain"]:
            return None
        return path.stem, record["cwd"], seconds(record["timestamp"])

    def on_user(self, record: Json) -> Iterator[Step]:
        if any(map(record.get, ("isSidechain", "isMeta", "isCompactSummary"))):
            return
        at, content = seconds(record["timestamp"]), record["message"]["content"]
        for block in content if isinstance(content, list) else ():
            if call := self.calls.pop(block.get("tool_use_id", ""), None):
                yield _result(at, call, block, record.get("toolUseResult"))
        text = text_in(content).strip()
        if text.startswith("[Request interrupted"):
            yield Step(Moment.INTERRUPT, at)
        elif text.startswith("<command-") and (command := _COMMAND.search(text)):
            yield Step(Moment.PROMPT, at, {"prompt": " ".join(command.groups())})
        elif not text.startswith(_NOT_TYPED):
            yield Step(Moment.PROMPT, at, {"prompt": text})

    def on_assistant(self, record: Json) -> Iterator[Step]:
        if record.get("isSidechain"):
            return
        content = record["message"]["content"]
        moment = Moment.API_ERROR if record.get("isApiErrorMessage") else Moment.STOP
        yield Step(moment, seconds(record["timestamp"]), {"reply": text_in(content)})
        for block in content if isinstance(content, list) else ():
            if block["type"] == "tool_use":
                call = {"tool": block["name"], "input": block["input"], "cwd": record.get("cwd")}
                self.calls[block["id"]] = call


def _result(at: float, call: Json, block: Json, details: object) -> Step:
    fields = call | {"output": block.get("content"), "task": call["input"].get("taskId")}
    match details:
        case {"task": {"id": task}}:
            fields["task"] = task
        case {"interrupted": True} | "User rejected tool use":
            fields["cancelled"] = True
    return Step(Moment.TOOL_FAILED if block.get("is_error") else Moment.TOOL, at, fields)
