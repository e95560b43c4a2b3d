from collections.abc import Iterator
from pathlib import Path

from ai_memory.common.json_object import Json
from ai_memory.transcripts.transcript import Format, Step, seconds, text_in
from ai_memory_hooks.agents.profile import Moment


class QwenCode(Format):
    place, pattern, notes = "projects", "*/chats/*.jsonl", "../memory"
    bookkeeping = ("system",)

    def origin(self, path: Path, record: Json) -> tuple[str, str, float] | None:
        return record["sessionId"], record["cwd"], seconds(record["timestamp"])

    def on_user(self, record: Json) -> Iterator[Step]:
        if record.get("provenance", "real_user") == "real_user":
            # Parts after the first are what hooks and file references added.
            prompt = text_in(record["message"]["parts"][:1])
            yield Step(Moment.PROMPT, seconds(record["timestamp"]), {"prompt": prompt})

    def on_assistant(self, record: Json) -> Iterator[Step]:
        parts = record["message"]["parts"]
        yield Step(Moment.STOP, seconds(record["timestamp"]), {"reply": text_in(parts)})
        for call in filter(None, (part.get("functionCall") for part in parts)):
            self.calls[call["id"]] = {"tool": call["name"], "input": call["args"]}

    def on_tool_result(self, record: Json) -> Iterator[Step]:
        parts = record["message"]["parts"]
        for answer in filter(None, (part.get("functionResponse") for part in parts)):
            result = {name: answer["response"].get(name) for name in ("output", "error")}
            fields = self.calls.pop(answer["id"]) | result
            yield Step(Moment.TOOL, seconds(record["timestamp"]), fields)
