"""A whole bootstrap, from the client's side. It goes in small requests, so it can stop anywhere."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from ai_memory.client import Client
from ai_memory.contract.bring_in import BootstrapReport, SessionOutcome, TranscriptOutcome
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
) -> BootstrapReport:
    found = Found() if "sessions" in options.exclude else find_transcripts(folder)
    transcripts = [each for each in found.transcripts if each.changed_at >= options.since]
    on_progress(0, total := len(transcripts) + 2)
    pages = client.bring_in.bootstrap_pages(
        folder,
        notes=find_notes(found.transcripts),
        since=options.since,
        exclude=options.exclude,
        dry_run=options.dry_run,
        force=options.force,
    )
    outcomes: list[TranscriptOutcome] = []
    for start in range(0, len(transcripts), _TRANSCRIPTS_A_REQUEST):
        on_progress(start + 1, total)
        batch = [asdict(each) for each in transcripts[start : start + _TRANSCRIPTS_A_REQUEST]]
        answer = client.bring_in.bootstrap_sessions(
            batch, dry_run=options.dry_run, force=options.force
        )
        outcomes += answer["sessions"]
    on_progress(total - 1, total)
    drained = client.sessions.drain(timeout=None)
    on_progress(total, total)
    warnings = [*pages["warnings"], *found.problems]
    warnings += [each["warning"] for each in outcomes if each["warning"]]
    warnings += [f"{each['problem']} {each['remedy']}" for each in drained["problems"]]
    sessions: list[SessionOutcome] = [
        {"agent": each["agent"], "session_id": each["session_id"], "outcome": each["outcome"]}
        for each in outcomes
    ]
    return {**pages, "warnings": warnings, "dry_run": options.dry_run, "sessions": sessions}
