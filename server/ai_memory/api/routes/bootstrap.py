"""Bootstrap and import. Both read files of this machine that the caller names."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ai_memory.api.dependencies import checked_path
from ai_memory.api.own_files import LocalEngineDep, check_agent, checked_transcripts
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.bootstrap import pages
from ai_memory.bootstrap.already_read import AlreadyRead
from ai_memory.bootstrap.checkout import CheckoutReader
from ai_memory.bootstrap.sessions import import_sessions
from ai_memory.contract.bring_in import (
    BootstrapPages,
    BootstrapSessions,
    BootstrapState,
    ImportReport,
    PageOutcome,
)
from ai_memory.importing.importer import import_pages
from ai_memory.importing.source import read_source
from ai_memory.transcripts.transcript import Transcript
from ai_memory_hooks.capture.policy import DROP, Policy
from ai_memory_hooks.errors import ForbiddenError, NotFoundError, UserError

router = new_router("/api")


class PagesRequest(BaseModel):
    cwd: str
    notes: dict[str, str] = {}
    since: float = 0
    exclude: list[Literal["readme", "docs", "code", "git", "sessions"]] = []
    dry_run: bool = False
    force: bool = False


class SessionsRequest(BaseModel):
    transcripts: list[Transcript]
    dry_run: bool = False
    force: bool = False


class ImportRequest(BaseModel):
    folder: str
    cwd: str
    workspace: str | None = None
    project: str | None = None
    under: str = ""
    overwrite: bool = False
    dry_run: bool = False


@router.get("/bootstrap")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def bootstrap_state(engine: LocalEngineDep, cwd: str) -> BootstrapState:
    project = engine.projects.resolve(checked_path(cwd)).project
    return {"done": AlreadyRead(engine.folder).knows(str(project))}


@router.post("/bootstrap/pages")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def bootstrap_pages(engine: LocalEngineDep, request: PagesRequest) -> BootstrapPages:
    if not Path(checked_path(request.cwd)).is_dir():
        raise NotFoundError(f"{request.cwd} is not a folder.", remedy="Name a repository.")
    for file, agent in request.notes.items():
        checked_path(file)
        check_agent(agent)
    here = Policy(request.cwd, str(engine.folder.root))
    policy = Policy(engine.projects.whole_of(request.cwd), here.data_dir)
    # A subfolder may be turned on inside a repository that is not.
    for each in (here, policy, Policy(policy.checkout.worktree, policy.data_dir)):
        if (gate := each.gate()).outcome == DROP:
            raise ForbiddenError(
                f"Nothing was read. {gate.reason}", remedy="See `ai-memory capture`."
            )
    if broken := policy.broken_marker:
        raise UserError(
            f"{broken.path} cannot be read: {broken.error}.", remedy="Correct it first."
        )
    project = engine.projects.resolve(request.cwd, remember=not request.dry_run).project
    checkout = CheckoutReader(policy)
    outcomes: list[PageOutcome] = [
        {
            "path": page.path,
            "outcome": pages.write(
                engine.folder,
                engine.wiki,
                project,
                page,
                dry_run=request.dry_run,
                force=request.force,
            ),
        }
        for page in pages.gather(checkout, request.notes, request.since, request.exclude)
    ]
    if not request.dry_run:
        AlreadyRead(engine.folder).note(str(project), "")
    return {
        **project.scope,
        "pages": outcomes,
        "warnings": checkout.warnings,
    }


@router.post("/bootstrap/sessions")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def bootstrap_sessions(engine: LocalEngineDep, request: SessionsRequest) -> BootstrapSessions:
    transcripts = checked_transcripts(request.transcripts)
    outcomes = list(
        import_sessions(
            engine.folder,
            engine.recording,
            engine.upkeep.purging,
            transcripts,
            dry_run=request.dry_run,
            force=request.force,
        )
    )
    engine.recording.catch_up()
    return {"sessions": outcomes}


@router.post("/import")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def import_folder(engine: LocalEngineDep, request: ImportRequest) -> ImportReport:
    folder, ours = Path(checked_path(request.folder)).resolve(), engine.folder.root.resolve()
    if folder.is_relative_to(ours) or ours.is_relative_to(folder):
        raise UserError(
            f"{folder} overlaps the data folder, which an import changes.",
            remedy="Name a folder that holds only the pages to import.",
        )
    here = engine.projects.resolve(checked_path(request.cwd)).project
    target = engine.projects.named(
        request.workspace or here.workspace, request.project or here.name
    )
    source = read_source(folder, engine.projects, target, remember=not request.dry_run)
    if source.is_rust and (request.workspace or request.project):
        raise UserError(
            "The Rust tool's folders name their own projects.",
            remedy="Leave out --workspace and --project.",
        )
    if not source.is_rust and target == here and not request.dry_run:
        engine.projects.resolve(request.cwd, remember=True)
    return import_pages(
        engine, source, under=request.under, overwrite=request.overwrite, dry_run=request.dry_run
    )
