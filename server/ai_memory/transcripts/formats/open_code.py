import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from ai_memory.common.json_object import Json
from ai_memory.transcripts.transcript import Format, PassedOver, Step, Transcript
from ai_memory_hooks.agents.profile import Moment

_SESSIONS = """
    SELECT id, directory, time_created,
        max(time_updated, (SELECT coalesce(max(time_updated), 0) FROM part WHERE session_id = s.id))
    FROM session s WHERE parent_id IS NULL
"""
_PARTS = """
    SELECT json_extract(message.data, '$.role'), part.time_updated, part.data
    FROM message JOIN part ON part.message_id = message.id WHERE message.session_id = ?
    ORDER BY message.time_created, message.id, part.id
"""
# `opencode run` puts quotes around a prompt that has spaces.
_QUOTED = re.compile(r'"(.* .*)"', re.S)


class OpenCode(Format):
    """All sessions share one SQLite file."""

    place, pattern = "$XDG_DATA_HOME/opencode|~/.local/share/opencode", "opencode*.db"
    bookkeeping = tuple(
        "step- reasoning patch snapshot file agent compaction retry subtask".split()
    )
    is_appended_to = False

    def transcripts_in(self, agent: str, path: Path) -> Iterator[Transcript]:
        for session_id, cwd, started, changed in _rows(path, _SESSIONS):
            yield Transcript(agent, session_id, cwd, str(path), started / 1000, changed / 1000)

    def records(self, transcript: Transcript, passed_over: PassedOver) -> Iterator[Json]:
        for role, changed, data in _rows(Path(transcript.path), _PARTS, transcript.session_id):
            try:
                yield {**json.loads(data), "role": role, "at": changed / 1000}
            except (ValueError, TypeError):
                passed_over.unreadable += 1

    def on_text(self, part: Json) -> Iterator[Step]:
        if part["role"] != "user":
            yield Step(Moment.STOP, part["at"], {"reply": part["text"]})
        elif not part.get("synthetic"):
            quoted = _QUOTED.fullmatch(part["text"])
            prompt = quoted[1].replace('\\"', '"') if quoted else part["text"]
            yield Step(Moment.PROMPT, part["at"], {"prompt": prompt})

    def on_tool(self, part: Json) -> Iterator[Step]:
        state = part["state"]
        if state["status"] in ("completed", "error"):
            fields = {name: state.get(name) for name in ("input", "output", "error")}
            fields |= {"tool": part["tool"], "exit_code": state.get("metadata", {}).get("exit")}
            yield Step(Moment.TOOL, part["at"], fields)


def _rows(path: Path, query: str, *values: str) -> Iterator[Any]:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            yield from database.execute(query, values)
    except sqlite3.Error as error:
        raise OSError(0, str(error), str(path)) from error
