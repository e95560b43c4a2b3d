"""Adds the team servers' hits to a search of every project."""

from collections.abc import Mapping

from starlette.requests import Request

from ai_memory.api.dependencies import owners_engine, routed_server
from ai_memory.api.views import problem_views
from ai_memory.common.problem import Problem
from ai_memory.contract.search import HitView, SearchResults
from ai_memory.engine import Engine
from ai_memory.projects.routing import LOCAL, Routing
from ai_memory.search.query import Query
from ai_memory_hooks.errors import UserError

# Someone is typing, and this machine's hits are ready.
_ANSWER_SECONDS = 3
_CATCH_UP_SECONDS = 1


def with_team_hits(
    request: Request, own: list[HitView], query: Query, params: Mapping[str, object]
) -> SearchResults:
    """`params` ask a team server what `query` asked here. One that fails is named, and left out."""
    hits, problems = list(own), []
    for server in _servers_to_ask(request):
        try:
            hits += _hits_on(owners_engine(request), server, params)
        except UserError as error:
            problem = f"The team server {server} was not searched: {error.problem}"
            problems.append(Problem(problem, "Its projects are missing from these results."))
    if len(hits) > len(own):
        hits = _best_first(hits, query)[: query.limit]
    return {"scope": None, "hits": hits, "problems": problem_views(problems)}


def with_server(server: str, results: SearchResults) -> SearchResults:
    """A team server's results, with its name on each hit, so that the page can be asked of it."""
    for hit in results["hits"]:
        hit["server"] = server
    return {"scope": results["scope"], "hits": results["hits"], "problems": []}


def _servers_to_ask(request: Request) -> list[str]:
    # Only the person at this machine may use its keys.
    if not request.state.is_local or request.query_params.get("server") == LOCAL:
        return []
    names = [server.name for server in Routing(owners_engine(request).folder).all()]
    cwd = request.query_params.get("cwd")
    # The folder may be routed to a server that was never added, which has to be said too.
    if cwd and (routed := routed_server(request, cwd)) and routed not in names:
        names.append(routed)
    return names


def _hits_on(engine: Engine, server: str, params: Mapping[str, object]) -> list[HitView]:
    everything = engine.team_servers.project(server, None, {}, _ANSWER_SECONDS)
    everything.catch_up(_CATCH_UP_SECONDS)
    results: SearchResults = everything.request(
        "GET", "/api/search", params={**params, "global": True}
    )
    return with_server(server, results)["hits"]


def _best_first(hits: list[HitView], query: Query) -> list[HitView]:
    """Each index scores by its own pages, so the order between servers is only roughly right."""
    if query.text.strip():
        hits = sorted(hits, key=lambda hit: hit["score"], reverse=True)
    else:
        hits = sorted(hits, key=lambda hit: hit["date"], reverse=True)
    if query.pin_first:
        hits.sort(key=lambda hit: not hit["pinned"])
    return hits
