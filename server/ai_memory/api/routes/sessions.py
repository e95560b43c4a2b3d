from collections import Counter, defaultdict
from dataclasses import asdict
from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, Body, Query

from ai_memory.api.dependencies import EngineDep, OptionalProjectDep, RemotesDep
from ai_memory.common.json_object import Json
from ai_memory.projects.capture_status import spool_state
from ai_memory.recording.views import event_view, session_view, timestamp
from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.capture.spool import FULL_FLAG

router = APIRouter(prefix="/api")


@router.get("/sessions")
def list_sessions(
    engine: EngineDep, project: OptionalProjectDep, limit: Annotated[int, Query(ge=1)] = 50
) -> Json:
    return {"sessions": [session_view(s) for s in engine.recording.sessions(project)[:limit]]}


@router.post("/sessions/greet")
def greet(
    engine: EngineDep,
    remotes: RemotesDep,
    session: Annotated[str, Body()],
    seconds: Annotated[float, Body(gt=0, le=3600)] = 3,
) -> Json:
    """For the start hook. It may claim a handoff, which the hook then confirms in the spool."""
    found = engine.recording.find(session)
    return asdict(
        remotes.greet(found, seconds) if found and found.server else engine.recording.greet(session)
    )


@router.post("/sessions/finalize")
def finalize(
    engine: EngineDep,
    project: OptionalProjectDep,
    agent: str | None = None,
    session_id: str | None = None,
    every: Annotated[bool, Query(alias="all")] = False,
) -> Json:
    """End the named session, else the project's newest live one, or with `all`, each of them."""
    if session_id:
        chosen = [engine.recording.session(session_id)]
    else:
        agent_id = agent and find_agent(agent).id
        live = [
            s
            for s in engine.recording.sessions(project)
            if s.is_live and agent_id in (None, s.agent)
        ]
        chosen = live if every else live[:1]
    for session in chosen:
        engine.recording.finalize(session)
    engine.recording.catch_up()
    return {"sessions": [session_view(session) for session in chosen]}


@router.post("/drain")
def drain(engine: EngineDep, remotes: RemotesDep) -> Json:
    """On return, all that was spooled is in the journal and its pages are committed or sent."""
    engine.recording.catch_up()
    engine.wiki.flush()
    remotes.drain()
    (engine.folder.run / FULL_FLAG).unlink(missing_ok=True)
    problems = [asdict(problem) for problem in engine.recording.problems()]
    return spool_state(engine.folder) | {"problems": problems}


@router.get("/activity")
def activity(
    engine: EngineDep,
    limit: Annotated[int, Query(ge=0, le=1000)] = 200,
    days: Annotated[int, Query(ge=1, le=366)] = 14,
) -> Json:
    """The newest events, oldest first; events by day and agent; when each agent was last seen."""
    by_day: defaultdict[str, Counter[str]] = defaultdict(Counter)
    last_seen: dict[str, str] = {}
    for session in engine.recording.sessions():
        last_seen.setdefault(session.agent, timestamp(session.last_at))
        for day, number in tuple(session.observations_by_day.items()):
            by_day[day][session.agent] += number
    today = date.fromtimestamp(engine.clock())
    span = [(today - timedelta(back)).isoformat() for back in reversed(range(days))]
    recent = engine.recording.recent_observations(limit) if limit else []
    return {
        "events": [event_view(session, event) for session, event in recent],
        "days": [{"date": day, "agents": by_day[day]} for day in span],
        "last_seen": last_seen,
    }
