import re
from collections.abc import Iterator
from pathlib import Path

from ai_memory.common.json_object import Json
from ai_memory.transcripts.transcript import Format, Step, seconds, text_in
from ai_memory_hooks.agents.profile import Moment
from ai_memory_hooks.capture.decisions import refusal_reason

# Claude Code files these under the user's name, though the user never typed them.
_NOT_TYPED = ("<command-", "<local-command", "<bash-", "<task-notification", "<system-reminder")
# The results of calls that were stopped before they ran.
_NEVER_RAN = re.compile(r"<tool_use_error>|Permission to use|\[Request interrupted|\S+ hook error")
_COMMAND = re.compile(r"<command-name>(.*?)</command-name>.*<command-args>(.+?)</command-", re.S)


class ClaudeCode(Format):
    place, pattern, notes = "projects", "*/*.jsonl", "memory"
    bookkeeping = tuple(
        "api-request atis- call- cost- file-history last-prompt permission- progress "
        "queue- summary system tools-used custom-title ai-title agent- mode pr-link tag".split()
    )

    def origin(self, path: Path, record: Json) -> tuple[str, str, float] | None:
        if record["isSidechain"]:
            return None
        return path.stem, record["cwd"], seconds(record["timestamp"])

    def on_user(self, record: Json) -> Iterator[Step]:
        if record.get("isSidechain") or record.get("isMeta"):
            return
        at, content = seconds(record["timestamp"]), record["message"]["content"]
        if record.get("isCompactSummary"):
            yield Step(Moment.COMPACTED, at, {"summary": text_in(content)}, is_counted=False)
            return
        for block in content if isinstance(content, list) else ():
            if call := self.calls.pop(block.get("tool_use_id", ""), None):
                yield _result(at, call, block, record.get("toolUseResult"))
            elif block.get("is_error") and refusal_reason(text_in(block.get("content"))):
                # A reading that began after the call still has the user's reason for refusing it.
                fields = {"output": block["content"], "cwd": record.get("cwd")}
                yield Step(Moment.TOOL_FAILED, at, fields, is_counted=False)
        text = text_in(content).strip()
        if text.startswith("[Request interrupted"):
            yield Step(Moment.INTERRUPT, at)
        elif text.startswith("<command-") and (command := _COMMAND.search(text)):
            yield Step(Moment.PROMPT, at, {"prompt": " ".join(command.groups())})
        elif not text.startswith(_NOT_TYPED):
            yield Step(Moment.PROMPT, at, {"prompt": text})
        elif text.startswith(("<system-reminder", "<command-message>")):
            # A request may follow a reminder. A command with no arguments is one if its message
            # comes first: built-in ones, such as `/exit`, open with their name.
            yield Step(Moment.PROMPT, at, {"prompt": text}, is_counted=False)

    def on_attachment(self, record: Json) -> Iterator[Step]:
        attachment = record["attachment"]
        if attachment.get("type") == "queued_command" and not record.get("isSidechain"):
            fields = {"prompt": text_in(attachment["prompt"])}
            yield Step(Moment.PROMPT, seconds(record["timestamp"]), fields, is_counted=False)

    def on_assistant(self, record: Json) -> Iterator[Step]:
        if record.get("isSidechain"):
            return
        content = record["message"]["content"]
        moment = Moment.API_ERROR if record.get("isApiErrorMessage") else Moment.STOP
        # Claude Code files a few stock phrases of its own as the model's.
        is_stock = moment == Moment.STOP and record["message"].get("model") == "<synthetic>"
        fields = {"reply": "" if is_stock else text_in(content), "cwd": record.get("cwd")}
        yield Step(moment, seconds(record["timestamp"]), fields)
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
        case {"backgroundTaskId": task}:
            fields["background"] = task
    if block.get("is_error") and _NEVER_RAN.match(text_in(block.get("content"))):
        fields["cancelled"] = True
    return Step(Moment.TOOL_FAILED if block.get("is_error") else Moment.TOOL, at, fields)
