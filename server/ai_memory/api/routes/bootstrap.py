"""Bootstrap and import. Both read files of this machine that the caller names."""

from pathlib import Path
from typing import Literal

from fastapi import Request
from pydantic import BaseModel

from ai_memory.api.bootstrap_target import bootstrap_target, noted_as
from ai_memory.api.dependencies import checked_path, routed_server
from ai_memory.api.destination import destination_of, team_project
from ai_memory.api.own_files import LocalEngineDep, check_agent, checked_transcripts
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.bootstrap import pages
from ai_memory.bootstrap.already_read import AlreadyRead
from ai_memory.bootstrap.checkout import CheckoutReader
from ai_memory.bootstrap.documents import note_pages
from ai_memory.bootstrap.new_page import NewPage
from ai_memory.bootstrap.sessions import import_sessions
from ai_memory.contract.bring_in import (
    BootstrapPages,
    BootstrapSessions,
    BootstrapState,
    ImportReport,
    PageOutcome,
)
from ai_memory.contract.common import Where
from ai_memory.engine import Engine
from ai_memory.importing.importer import Importer
from ai_memory.importing.source import read_source
from ai_memory.team_client.team_wiki import TeamWiki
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
def bootstrap_state(request: Request, engine: LocalEngineDep, cwd: str) -> BootstrapState:
    project = engine.projects.resolve(checked_path(cwd)).project
    return {
        "done": AlreadyRead(engine.folder).knows(
            str(noted_as(project, routed_server(request, cwd)))
        )
    }


@router.post("/bootstrap/pages")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def bootstrap_pages(
    request: Request, engine: LocalEngineDep, asked: PagesRequest
) -> BootstrapPages:
    for file, agent in asked.notes.items():
        checked_path(file)
        check_agent(agent)
    checkout = CheckoutReader(_policy_to_read_by(engine, asked.cwd))
    target = bootstrap_target(request, engine, asked.cwd, remember=not asked.dry_run)
    noted = noted_as(engine.projects.resolve(asked.cwd).project, target.server)

    def write(wiki: pages.GeneratedPages, page: NewPage) -> PageOutcome:
        outcome = pages.write(
            engine.folder, wiki, noted, page, dry_run=asked.dry_run, force=asked.force
        )
        return {"path": page.path, "outcome": outcome}

    # On a team, the overview must not name pages that only one member can read.
    shared_notes, private_notes = ({}, asked.notes) if target.server else (asked.notes, {})
    gathered = pages.gather(checkout, shared_notes, asked.since, asked.exclude)
    outcomes = [write(target.wiki, page) for page in gathered]
    outcomes += [write(target.private_wiki, page) for page in note_pages(checkout, private_notes)]
    if not asked.dry_run:
        AlreadyRead(engine.folder).note(str(noted), "")
    return {
        **target.project.scope,
        "server": target.server,
        "pages": outcomes,
        "warnings": checkout.warnings,
    }


def _policy_to_read_by(engine: Engine, cwd: str) -> Policy:
    """That of the whole repository. It raises if nothing there may be read."""
    if not Path(checked_path(cwd)).is_dir():
        raise NotFoundError(f"{cwd} is not a folder.", remedy="Name a repository.")
    here = Policy(cwd, str(engine.folder.root))
    policy = Policy(engine.projects.whole_of(cwd), here.data_dir)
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
    return policy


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
def import_folder(request: Request, engine: LocalEngineDep, asked: ImportRequest) -> ImportReport:
    folder, ours = Path(checked_path(asked.folder)).resolve(), engine.folder.root.resolve()
    if folder.is_relative_to(ours) or ours.is_relative_to(folder):
        raise UserError(
            f"{folder} overlaps the data folder, which an import changes.",
            remedy="Name a folder that holds only the pages to import.",
        )
    remember = not asked.dry_run
    here = engine.projects.resolve(checked_path(asked.cwd)).project
    target = engine.projects.named(asked.workspace or here.workspace, asked.project or here.name)
    source = read_source(folder, engine.projects, target, remember=remember)
    if source.is_rust and (asked.workspace or asked.project):
        raise UserError(
            "The Rust tool's folders name their own projects.",
            remedy="Leave out --workspace and --project.",
        )
    if not source.is_rust and target == here and remember:
        engine.projects.resolve(asked.cwd, remember=True)
    # Every team server is reached before anything is written.
    team_wikis = {}
    for shelf in source.shelves:
        cwd = shelf.checkout if source.is_rust else asked.cwd
        where: Where = {
            "cwd": cwd,
            "workspace": shelf.project.workspace,
            "project": shelf.project.name,
        }
        if destination := destination_of(request, where):
            team_wikis[shelf.project] = TeamWiki(
                team_project(engine, destination, remember=remember)
            )
    importer = Importer(
        engine, source, team_wikis, overwrite=asked.overwrite, dry_run=asked.dry_run
    )
    return importer.run(asked.under)
