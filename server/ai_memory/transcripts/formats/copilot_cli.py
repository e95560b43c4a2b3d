from collections.abc import Iterator
from pathlib import Path

from ai_memory.common.json_object import Json
from ai_memory.transcripts.transcript import Format, Step, seconds
from ai_memory_hooks.agents.profile import Moment


class CopilotCli(Format):
    place, pattern = "session-state", "*/events.jsonl"
    bookkeeping = tuple(
        "assistant. hook. permission. session. skill. subagent. system. tool.".split()
    )

    def origin(self, path: Path, record: Json) -> tuple[str, str, float] | None:
        start = record["data"]
        return start["sessionId"], start["context"]["cwd"], seconds(start["startTime"])

    def on_user_message(self, record: Json) -> Iterator[Step]:
        yield _step(Moment.PROMPT, record, prompt=record["data"]["content"])

    def on_assistant_message(self, record: Json) -> Iterator[Step]:
        if not record["data"].get("parentToolCallId"):
            yield _step(Moment.STOP, record, reply=record["data"].get("content"))

    def on_tool_execution_start(self, record: Json) -> Iterator[Step]:
        call = record["data"]
        self.calls[call["toolCallId"]] = {"tool": call["toolName"], "input": call.get("arguments")}
        yield from ()

    def on_tool_execution_complete(self, record: Json) -> Iterator[Step]:
        done = record["data"]
        yield _step(
            Moment.TOOL if done["success"] else Moment.TOOL_FAILED,
            record,
            **self.calls.pop(done["toolCallId"]),
            output=done.get("result") or done.get("error"),
            exit_code=done.get("shellExecution", {}).get("exitCode"),
        )

    def on_session_error(self, record: Json) -> Iterator[Step]:
        yield _step(Moment.API_ERROR, record, reply=record["data"].get("message"))

    def on_abort(self, record: Json) -> Iterator[Step]:
        yield _step(Moment.INTERRUPT, record)


def _step(moment: str, record: Json, **fields: object) -> Step:
    return Step(moment, seconds(record["timestamp"]), fields)
