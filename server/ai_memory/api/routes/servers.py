"""The remote servers of this machine."""

from typing import Annotated

from fastapi import Body
from pydantic import BaseModel, Field

from ai_memory.api.dependencies import EngineDep, TeamServersDep
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.contract.team import Joined, TeamServerList
from ai_memory.projects.routing import Routing, TeamServer
from ai_memory.team_client.joining import join

router = new_router("/api/servers")


class NewServer(BaseModel):
    name: str
    url: str
    key: Annotated[str, Field(pattern=r"^[!-~]{1,500}$")]
    ca_file: str = ""
    is_default: bool = False
    folders: list[str] = []


@router.get("")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def list_servers(team_servers: TeamServersDep) -> TeamServerList:
    return {"servers": team_servers.states()}


@router.post("")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def add_server(engine: EngineDep, team_servers: TeamServersDep, new: NewServer) -> Joined:
    joined = join(Routing(engine.folder), TeamServer(**new.model_dump(exclude={"key"})), new.key)
    team_servers.reload()
    return joined


@router.post("/remove")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def remove_server(
    engine: EngineDep, team_servers: TeamServersDep, name: Annotated[str, Body(embed=True)]
) -> TeamServerList:
    """Events that were routed there stay in the journal, and go to no other server."""
    Routing(engine.folder).remove(name)
    team_servers.reload()
    return list_servers(team_servers)


@router.post("/reload")
@RoutePolicy(Who.OWNER, Routed.LOCAL)
def reload_servers(team_servers: TeamServersDep) -> TeamServerList:
    team_servers.reload()
    return list_servers(team_servers)
