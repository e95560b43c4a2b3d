from collections.abc import Iterator
from pathlib import Path

from ai_memory.common.json_object import Json
from ai_memory.transcripts.transcript import Format, Step, seconds, text_in
from ai_memory_hooks.agents.profile import Moment


class Pi(Format):
    place, pattern = "sessions", "*/*.jsonl"
    bookkeeping = tuple("session model_change thinking_level branch_summary custom label".split())
    # A plugin from before `input` was followed misses what is typed while pi works.
    has_unheard_prompts = True

    def origin(self, path: Path, record: Json) -> tuple[str, str, float] | None:
        return record["id"], record["cwd"], seconds(record["timestamp"])

    def on_compaction(self, record: Json) -> Iterator[Step]:
        fields = {"summary": record["summary"]}
        yield Step(Moment.COMPACTED, seconds(record["timestamp"]), fields, is_counted=False)

    def on_message(self, record: Json) -> Iterator[Step]:
        at, message = seconds(record["timestamp"]), record["message"]
        text = text_in(message.get("content"))
        match message:
            case {"role": "user"}:
                yield Step(Moment.PROMPT, at, {"prompt": text})
            case {"stopReason": "error"}:
                yield Step(Moment.API_ERROR, at, {"reply": message.get("errorMessage")})
            case {"stopReason": "aborted"}:
                yield Step(Moment.INTERRUPT, at)
            case {"role": "assistant"}:
                yield Step(Moment.STOP, at, {"reply": text})
                for call in (part for part in message["content"] if part["type"] == "toolCall"):
                    self.calls[call["id"]] = {"tool": call["name"], "input": call["arguments"]}
            case {"role": "toolResult"}:
                moment = Moment.TOOL_FAILED if message["isError"] else Moment.TOOL
                yield Step(moment, at, self.calls.pop(message["toolCallId"]) | {"output": text})
