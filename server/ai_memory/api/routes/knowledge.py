"""Suggestions and recall. Both stay on the machine where the sessions ran."""

from typing import Annotated, cast

from fastapi import Body

from ai_memory.api.dependencies import EngineDep, OptionalProjectDep
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.contract.knowledge import (
    KnowledgeKind,
    RecallState,
    SuggestionList,
    SuggestionView,
    ToldList,
)
from ai_memory.projects.project import Project
from ai_memory.recall.told_pages import told_views
from ai_memory.recording.views import timestamp
from ai_memory.upkeep.knowledge.pages import blocks_of
from ai_memory.upkeep.knowledge.topic import Topic

router = new_router("/api")


@router.get("/suggestions")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def suggestions(engine: EngineDep, project: OptionalProjectDep) -> SuggestionList:
    """Of every project, if none is named."""
    engine.upkeep.catch_up()
    found = engine.upkeep.knowledge.suggestions(project)
    return {"suggestions": [_suggestion_view(*each) for each in found]}


def _suggestion_view(project: Project, topic: Topic) -> SuggestionView:
    lead = topic.headline
    return {
        **project.scope,
        "id": topic.id,
        "kind": cast(KnowledgeKind, str(lead.kind)),
        "title": lead.title,
        "text": "\n\n".join(blocks_of(lead)),
        "at": timestamp(lead.at),
        "agent": lead.agent,
        "session": lead.session,
    }


@router.get("/recall")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def recall_state(engine: EngineDep) -> RecallState:
    return {"enabled": engine.recall.settings().enabled}


@router.post("/recall")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def switch_recall(engine: EngineDep, enabled: Annotated[bool, Body(embed=True)]) -> RecallState:
    engine.recall.switch(on=enabled)
    return recall_state(engine)


@router.get("/recall/told")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def told(engine: EngineDep, session: str) -> ToldList:
    """The pages that a session was told. `session` is its key, or the id that its agent gave it."""
    found = engine.recording.session(session)
    views = told_views(engine.folder, engine.wiki, engine.upkeep, found)
    return {**found.project.scope, "told": views}
