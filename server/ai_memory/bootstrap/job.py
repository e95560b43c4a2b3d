"""A whole bootstrap, from the client's side. It goes in small requests, so it can stop anywhere."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from ai_memory.client import Client
from ai_memory.common.json_object import Json
from ai_memory.transcripts.finding import Found, find_notes, find_transcripts

_TRANSCRIPTS_A_REQUEST = 20


@dataclass(frozen=True)
class Options:
    since: float = 0
    # Any of: readme, docs, code, git, sessions.
    exclude: tuple[str, ...] = ()
    dry_run: bool = False
    force: bool = False


def bootstrap(
    client: Client,
    folder: str,
    options: Options,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Json:
    """The report has `workspace`, `project`, `dry_run`, `pages`, `sessions` and `warnings`."""

    def post(path: str, **body: object) -> Any:
        return client.request("POST", path, body | asdict(options), timeout=None)

    found = Found() if "sessions" in options.exclude else find_transcripts(folder)
    transcripts = [each for each in found.transcripts if each.changed_at >= options.since]
    on_progress(0, total := len(transcripts) + 2)
    report: Json = post("/api/bootstrap/pages", cwd=folder, notes=find_notes(found.transcripts))
    sessions: list[dict[str, str]] = []
    for start in range(0, len(transcripts), _TRANSCRIPTS_A_REQUEST):
        on_progress(start + 1, total)
        batch = [*map(asdict, transcripts[start : start + _TRANSCRIPTS_A_REQUEST])]
        sessions += post("/api/bootstrap/sessions", transcripts=batch)["sessions"]
    on_progress(total - 1, total)
    drained = client.request("POST", "/api/drain", timeout=None)
    on_progress(total, total)
    report["warnings"] += [*found.problems, *filter(None, (s.pop("warning") for s in sessions))]
    report["warnings"] += [f"{each['problem']} {each['remedy']}" for each in drained["problems"]]
    return report | {"dry_run": options.dry_run, "sessions": sessions}
