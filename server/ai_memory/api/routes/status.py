import os
from dataclasses import asdict

from fastapi import APIRouter, Request

from ai_memory.api.counts import counts
from ai_memory.api.dependencies import EngineDep, OptionalProjectDep, routed_server
from ai_memory.common.json_object import Json
from ai_memory.common.problem import Problem
from ai_memory.handoffs.settings import HandoffSettings
from ai_memory.merging.request import project_problems
from ai_memory.projects.capture_status import (
    capture_problems,
    capture_state,
    folder_state,
    spool_state,
)
from ai_memory.recording.views import session_view
from ai_memory.storage import credentials
from ai_memory_hooks import __version__
from ai_memory_hooks.connection import read_address
from ai_memory_hooks.errors import UserError

router = APIRouter()


@router.get("/healthz")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/api/status")
def status(
    request: Request, engine: EngineDep, project: OptionalProjectDep, cwd: str | None = None
) -> Json:
    """`counts` are of the whole data folder; the named project's are under `project`."""
    engine.recording.catch_up()
    folder = engine.folder
    own = {**asdict(project), "counts": counts(engine, project)} if project else None
    if request.state.user:
        return {"counts": counts(engine, None), "project": own, "server": {"version": __version__}}
    address = read_address(str(folder.root)) or {}
    problems = [*capture_problems(folder, cwd), *engine.problems()]
    report: Json = {
        "counts": counts(engine, None),
        "server": {
            "url": address.get("url", str(request.base_url).rstrip("/")),
            "public_url": address.get("public_url"),
            "pid": os.getpid(),
            "version": __version__,
            "note": address.get("note"),
        },
        "data_dir": str(folder.root),
        "token": credentials.token_storage(folder),
        "spool": spool_state(folder),
        "index": engine.search.status(),
        "live": [session_view(session) for session in engine.recording.live()],
        "project": own,
        "servers": [],
    }
    try:
        report["capture"] = capture_state(folder) | (folder_state(folder, cwd) if cwd else {})
        HandoffSettings.load(folder)
        if own and cwd:
            own["server"] = routed_server(request, cwd) or None
        report["servers"] = request.app.state.remotes.states()
        problems += [Problem(s["problem"], s["remedy"]) for s in report["servers"] if s["problem"]]
        if cwd and (named := engine.projects.resolve(cwd).unconfirmed):
            problem = f"The marker here names {named}, which is another checkout's project."
            problems.append(Problem(problem, "To share it, run `ai-memory project confirm`."))
        problems += project_problems(engine, cwd)
    except UserError as error:
        problems.append(Problem.of(error))
    return report | {"problems": [asdict(problem) for problem in dict.fromkeys(problems)]}
