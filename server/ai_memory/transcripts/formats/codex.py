import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from ai_memory.common.json_object import Json
from ai_memory.transcripts.transcript import Format, Step, seconds, text_in
from ai_memory_hooks.agents.profile import Moment
from ai_memory_hooks.capture.decisions import refusal_reason

_PLAN_CALL = "tools.update_plan("
_EXIT_CODE = re.compile(r'(?:"exit_code": ?|^Exit code: |exited with code )(-?\d+)', re.M)
_STILL_RUNNING = re.compile(r"running with session ID (\d+)")


class Codex(Format):
    """Paginated history has an item for each thing done. The older kind has only model calls."""

    place, pattern = "sessions", "*/*/*/rollout-*.jsonl"
    bookkeeping = ("token_usage", "turn_context", "world_state")

    def __init__(self) -> None:
        super().__init__()
        # Not known to a reading that begins after the first record.
        self._has_items: bool | None = None
        # Slow commands by the id that they are polled with, each with its output so far.
        self._running: dict[str, Json] = {}

    def origin(self, path: Path, record: Json) -> tuple[str, str, float] | None:
        meta = record["payload"]
        if record["type"] != "session_meta" or isinstance(meta.get("source"), dict):
            return None
        return meta["id"], meta["cwd"], seconds(meta["timestamp"])

    def on_session_meta(self, record: Json) -> Iterator[Step]:
        self._has_items = record["payload"].get("history_mode") == "paginated"
        yield from ()

    def on_compacted(self, record: Json) -> Iterator[Step]:
        if summary := record["payload"].get("message"):
            at = seconds(record["timestamp"])
            yield Step(Moment.COMPACTED, at, {"summary": summary}, is_counted=False)

    def on_event_msg(self, record: Json) -> Iterator[Step]:
        at = seconds(record["timestamp"])
        match record["payload"]:
            case {"type": "item_completed", "item": {"type": "Plan", "text": text}}:
                yield Step(Moment.SAID, at, {"plan": text}, is_counted=False)
            case {"type": "item_completed", "item": item} if self._has_items is not False:
                yield from _item(at, item)
            case {"type": "user_message", "message": text} if not self._has_items:
                yield Step(Moment.PROMPT, at, {"prompt": text})
            case {"type": "agent_message", "message": text} if not self._has_items:
                yield Step(Moment.STOP, at, {"reply": text})
            case {"type": "turn_aborted"}:
                yield Step(Moment.INTERRUPT, at)
            case {"type": "error", "message": text} | {"error": {"message": text}}:
                yield Step(Moment.API_ERROR, at, {"reply": text})

    def on_response_item(self, record: Json) -> Iterator[Step]:
        at, item = seconds(record["timestamp"]), record["payload"]
        given = item.get("arguments") or item.get("input")
        if item.get("name") == "update_plan":
            yield Step(Moment.TOOL, at, {"tool": "update_plan", "input": given})
        elif item.get("name") == "exec" and _PLAN_CALL in given:
            # The call is JavaScript, and its argument need not be JSON.
            with contextlib.suppress(ValueError):
                plan, _ = json.JSONDecoder().raw_decode(given.rpartition(_PLAN_CALL)[2])
                yield Step(Moment.TOOL, at, {"tool": "update_plan", "input": plan})
        elif given and not self._has_items:
            tool = "shell" if item["name"] == "shell_command" else item["name"]
            self.calls[item["call_id"]] = {"tool": tool, "input": given}
        elif call := self.calls.pop(item.get("call_id", ""), None):
            yield self._result(at, call, text_in(item["output"]))

    def _result(self, at: float, call: Json, output: str) -> Step:
        if refusal_reason(output) is not None:
            return Step(Moment.TOOL_FAILED, at, call | {"output": output})
        # The command's own output may speak of exit codes too.
        head, _, printed = output.partition("\nOutput:\n")
        code = _EXIT_CODE.search(head)
        if output.startswith('{"output"'):
            output = json.loads(output)["output"]
        if call["tool"] == "write_stdin":
            call = self._running.pop(str(json.loads(call["input"]).get("session_id")), call)
        if not code and not printed:
            printed = output  # It has no heading to take off.
        call = call | {"output": call.get("output", "") + printed}
        if not code and (running := _STILL_RUNNING.search(head)):
            self._running[running[1]] = call
            return Step(Moment.TOOL, at, {"tool": "wait"})
        fields = call | {"exit_code": int(code[1]) if code else None}
        is_unapplied = call["tool"] == "apply_patch" and "verification failed" in head
        return Step(Moment.TOOL_FAILED if is_unapplied else Moment.TOOL, at, fields)


def _item(at: float, item: Json) -> Iterator[Step]:
    outcome = Moment.TOOL if item.get("status") == "completed" else Moment.TOOL_FAILED
    match item["type"]:
        case "UserMessage":
            yield Step(Moment.PROMPT, at, {"prompt": text_in(item["content"])})
        case "AgentMessage":
            yield Step(Moment.STOP, at, {"reply": text_in(item["content"])})
        case "CommandExecution":
            fields = {
                "tool": "Bash",
                "input": {"command": item["command"]},
                "output": item.get("aggregated_output"),
                "exit_code": item.get("exit_code"),
                "cancelled": item.get("status") == "declined",
            }
            yield Step(outcome, at, fields)
        case "FileChange":
            patch = "\n".join(f"*** Update File: {path}" for path in item["changes"])
            call = {"tool": "apply_patch", "input": {"command": patch}}
            yield Step(outcome, at, call | {"patch": _with_text(item["changes"])})
        case "McpToolCall":
            tool = f"mcp__{item['server']}__{item['tool']}"
            yield Step(outcome, at, {"tool": tool, "input": item.get("arguments")})


def _with_text(changes: Json) -> str:
    """The changes as one patch. A new file comes whole, and not as a diff."""
    lines = []
    for path, change in changes.items() if isinstance(changes, dict) else ():
        lines += [f"*** Update File: {path}", change.get("unified_diff") or ""]
        if change.get("type") == "add":
            lines += [f"+{line}" for line in change.get("content", "").split("\n")]
    return "\n".join(lines)
