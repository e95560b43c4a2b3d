"""Users, grants and the audit log."""

from datetime import date
from typing import Annotated

from fastapi import Body, Query

from ai_memory.api.dependencies import AccessDep, OptionalProjectDep, ProjectDep
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.api.views import iso_time
from ai_memory.contract.admin import (
    AccessView,
    AuditLog,
    KeyView,
    Level,
    NewKey,
    RevokedKeys,
    UserList,
    UserView,
)
from ai_memory.team_server.users import Key, ProjectAccess

router = new_router("/api/admin")

_NAME_THE_SERVER = "Run this there, or pass --server NAME if you added it with its token."

Name = Annotated[str, Body(embed=True, max_length=100)]


@router.get("/users")
@RoutePolicy(Who.TOKEN, Routed.LOCAL)
def list_users(access: AccessDep) -> UserList:
    users: list[UserView] = []
    for name, user in access.users.by_name.items():
        users.append({"name": name, "keys": [_key_view(key) for key in user.keys]})
    return {"users": users}


def _key_view(key: Key) -> KeyView:
    revoked = iso_time(key.revoked) if key.revoked else None
    return {"id": key.id, "created": iso_time(key.created), "revoked": revoked}


@router.post("/users")
@RoutePolicy(Who.TOKEN, Routed.LOCAL)
def add_user(access: AccessDep, name: Name) -> NewKey:
    key = access.users.add_user(name.lower())
    access.audit.record("", "user.add", target=name.lower())
    return {"name": name.lower(), "key": key}


@router.post("/keys")
@RoutePolicy(Who.TOKEN, Routed.LOCAL)
def add_key(access: AccessDep, name: Name) -> NewKey:
    key = access.users.add_key(name.lower())
    access.audit.record("", "key.add", target=name.lower())
    return {"name": name.lower(), "key": key}


@router.post("/keys/revoke")
@RoutePolicy(Who.TOKEN, Routed.LOCAL)
def revoke_keys(
    access: AccessDep, name: Name, key_id: Annotated[str | None, Body()] = None
) -> RevokedKeys:
    revoked = access.users.revoke(name.lower(), key_id)
    access.audit.record("", "key.revoke", target=" ".join([name.lower(), *revoked]))
    return {"name": name.lower(), "revoked": revoked}


@router.get("/access")
@RoutePolicy(Who.TOKEN, Routed.REFUSE, remedy=_NAME_THE_SERVER)
def show_access(access: AccessDep, project: ProjectDep) -> AccessView:
    found = access.users.access_to(project) or ProjectAccess()
    return {**project.scope, "restricted": found.restricted, "grants": found.grants}


@router.post("/access")
@RoutePolicy(Who.TOKEN, Routed.REFUSE, remedy=_NAME_THE_SERVER)
def restrict(
    access: AccessDep, project: ProjectDep, restricted: Annotated[bool, Body(embed=True)]
) -> AccessView:
    access.users.restrict(project, restricted=restricted)
    access.audit.record("", "project.restrict" if restricted else "project.open", project)
    return show_access(access, project)


@router.post("/grants")
@RoutePolicy(Who.TOKEN, Routed.REFUSE, remedy=_NAME_THE_SERVER)
def grant(
    access: AccessDep,
    project: ProjectDep,
    name: Name,
    level: Annotated[Level | None, Body()] = None,
) -> AccessView:
    """With no level, the user's grant is taken away."""
    access.users.grant(project, name.lower(), level)
    access.audit.record("", "project.grant", project, f"{name.lower()} {level or 'none'}")
    return show_access(access, project)


@router.get("/audit")
@RoutePolicy(Who.TOKEN, Routed.REFUSE, remedy=_NAME_THE_SERVER)
def audit(
    access: AccessDep,
    project: OptionalProjectDep,
    user: str | None = None,
    action: str | None = None,
    since: date | None = None,
    limit: Annotated[int, Query(ge=1, le=100_000)] = 100,
) -> AuditLog:
    found = access.audit.query(limit=limit, user=user, action=action, project=project, since=since)
    return {"entries": found}
