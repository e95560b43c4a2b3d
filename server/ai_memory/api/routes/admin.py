"""Users, grants and the audit log. These need the token itself: the local key will not do."""

from datetime import date
from typing import Annotated

from fastapi import Body, Query

from ai_memory.api.dependencies import AccessDep, OptionalProjectDep, ProjectDep
from ai_memory.api.route import new_router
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

Name = Annotated[str, Body(embed=True, max_length=100)]


@router.get("/users")
def list_users(access: AccessDep) -> UserList:
    users: list[UserView] = []
    for name, user in access.roster.users.items():
        users.append({"name": name, "keys": [_key_view(key) for key in user.keys]})
    return {"users": users}


def _key_view(key: Key) -> KeyView:
    revoked = iso_time(key.revoked) if key.revoked else None
    return {"id": key.id, "created": iso_time(key.created), "revoked": revoked}


@router.post("/users")
def add_user(access: AccessDep, name: Name) -> NewKey:
    key = access.roster.add_user(name.lower())
    access.audit.record("", "user.add", target=name.lower())
    return {"name": name.lower(), "key": key}


@router.post("/keys")
def add_key(access: AccessDep, name: Name) -> NewKey:
    key = access.roster.add_key(name.lower())
    access.audit.record("", "key.add", target=name.lower())
    return {"name": name.lower(), "key": key}


@router.post("/keys/revoke")
def revoke_keys(
    access: AccessDep, name: Name, key_id: Annotated[str | None, Body()] = None
) -> RevokedKeys:
    revoked = access.roster.revoke(name.lower(), key_id)
    access.audit.record("", "key.revoke", target=" ".join([name.lower(), *revoked]))
    return {"name": name.lower(), "revoked": revoked}


@router.get("/access")
def show_access(access: AccessDep, project: ProjectDep) -> AccessView:
    found = access.roster.access_to(project) or ProjectAccess()
    return {**project.scope, "restricted": found.restricted, "grants": found.grants}


@router.post("/access")
def restrict(
    access: AccessDep, project: ProjectDep, restricted: Annotated[bool, Body(embed=True)]
) -> AccessView:
    access.roster.restrict(project, restricted=restricted)
    access.audit.record("", "project.restrict" if restricted else "project.open", project)
    return show_access(access, project)


@router.post("/grants")
def grant(
    access: AccessDep,
    project: ProjectDep,
    name: Name,
    level: Annotated[Level | None, Body()] = None,
) -> AccessView:
    """With no level, the user's grant is taken away."""
    access.roster.grant(project, name.lower(), level)
    access.audit.record("", "project.grant", project, f"{name.lower()} {level or 'none'}")
    return show_access(access, project)


@router.get("/audit")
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
