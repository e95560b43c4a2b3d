"""The remote servers of this machine."""

from typing import Annotated

from fastapi import Body
from pydantic import BaseModel, Field

from ai_memory.api.dependencies import EngineDep, RemotesDep
from ai_memory.api.route import new_router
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
def list_servers(remotes: RemotesDep) -> TeamServerList:
    return {"servers": remotes.states()}


@router.post("")
def add_server(engine: EngineDep, remotes: RemotesDep, new: NewServer) -> Joined:
    joined = join(Routing(engine.folder), TeamServer(**new.model_dump(exclude={"key"})), new.key)
    remotes.reload()
    return joined


@router.post("/remove")
def remove_server(
    engine: EngineDep, remotes: RemotesDep, name: Annotated[str, Body(embed=True)]
) -> TeamServerList:
    """Events that were routed there stay in the journal, and go to no other server."""
    Routing(engine.folder).remove(name)
    remotes.reload()
    return list_servers(remotes)


@router.post("/reload")
def reload_servers(remotes: RemotesDep) -> TeamServerList:
    remotes.reload()
    return list_servers(remotes)
