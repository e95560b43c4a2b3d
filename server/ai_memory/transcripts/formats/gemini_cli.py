from collections.abc import Iterator
from pathlib import Path

from ai_memory.common.json_object import Json
from ai_memory.transcripts.transcript import Format, Step, seconds, text_in
from ai_memory_hooks.agents.profile import Moment

_FINISHED = ("success", "error", "cancelled")


class GeminiCli(Format):
    """A message is written again, whole, each time that it changes."""

    place, pattern, notes = "tmp", "*/chats/session-*.jsonl", "../memory"
    bookkeeping = ("$", "sessionId", "info", "warning")

    def __init__(self) -> None:
        super().__init__()
        self._told: set[str] = set()

    def origin(self, path: Path, record: Json) -> tuple[str, str, float] | None:
        root = path.parents[1] / ".project_root"
        if record.get("kind") == "subagent" or not root.exists():
            return None
        return record["sessionId"], root.read_text("utf-8").strip(), seconds(record["startTime"])

    def kind(self, record: Json) -> str:
        return str(record.get("type") or next(iter(record), ""))

    def on_user(self, record: Json) -> Iterator[Step]:
        text = text_in(record["content"])
        if not text.startswith("<session_context>") and self._is_news(record["id"]):
            yield Step(Moment.PROMPT, seconds(record["timestamp"]), {"prompt": text})

    def on_gemini(self, record: Json) -> Iterator[Step]:
        if (text := text_in(record["content"])) and self._is_news(record["id"]):
            yield Step(Moment.STOP, seconds(record["timestamp"]), {"reply": text})
        for call in record.get("toolCalls", ()):
            if call["status"] in _FINISHED and self._is_news(call["id"]):
                answers = (part.get("functionResponse") for part in call.get("result") or ())
                response: Json = next((answer["response"] for answer in answers if answer), {})
                fields = {
                    "tool": call["name"],
                    "input": call["args"],
                    "output": response.get("output"),
                    "error": response.get("error"),
                    "cancelled": call["status"] == "cancelled",
                }
                moment = Moment.TOOL if call["status"] == "success" else Moment.TOOL_FAILED
                yield Step(moment, seconds(call.get("timestamp", record["timestamp"])), fields)

    def on_error(self, record: Json) -> Iterator[Step]:
        message = text_in(record["content"])
        yield Step(Moment.API_ERROR, seconds(record["timestamp"]), {"reply": message})

    def _is_news(self, name: str) -> bool:
        is_news = name not in self._told
        self._told.add(name)
        return is_news
