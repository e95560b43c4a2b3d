"""Users, grants and the audit log. These need the token itself: the local key will not do."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Body, Query

from ai_memory.api.dependencies import AccessDep, OptionalProjectDep, ProjectDep
from ai_memory.common.json_object import Json
from ai_memory.team_server.users import Level, ProjectAccess

router = APIRouter(prefix="/api/admin")

Name = Annotated[str, Body(embed=True, max_length=100)]


@router.get("/users")
def list_users(access: AccessDep) -> Json:
    return {
        "users": [
            {
                "name": name,
                "keys": [
                    {"id": k.id, "created": k.created, "revoked": k.revoked} for k in user.keys
                ],
            }
            for name, user in access.roster.users.items()
        ]
    }


@router.post("/users")
def add_user(access: AccessDep, name: Name) -> Json:
    key = access.roster.add_user(name.lower())
    access.audit.record("", "user.add", target=name.lower())
    return {"name": name.lower(), "key": key}


@router.post("/keys")
def add_key(access: AccessDep, name: Name) -> Json:
    key = access.roster.add_key(name.lower())
    access.audit.record("", "key.add", target=name.lower())
    return {"name": name.lower(), "key": key}


@router.post("/keys/revoke")
def revoke_keys(
    access: AccessDep, name: Name, key_id: Annotated[str | None, Body()] = None
) -> Json:
    revoked = access.roster.revoke(name.lower(), key_id)
    access.audit.record("", "key.revoke", target=" ".join([name.lower(), *revoked]))
    return {"name": name.lower(), "revoked": revoked}


@router.get("/access")
def show_access(access: AccessDep, project: ProjectDep) -> Json:
    found = access.roster.access_to(project) or ProjectAccess()
    return project.scope | found.model_dump()


@router.post("/access")
def restrict(
    access: AccessDep, project: ProjectDep, restricted: Annotated[bool, Body(embed=True)]
) -> Json:
    access.roster.restrict(project, restricted=restricted)
    access.audit.record("", "project.restrict" if restricted else "project.open", project)
    return show_access(access, project)


@router.post("/grants")
def grant(
    access: AccessDep,
    project: ProjectDep,
    name: Name,
    level: Annotated[Level | None, Body()] = None,
) -> Json:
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
) -> Json:
    found = access.audit.query(limit=limit, user=user, action=action, project=project, since=since)
    return {"entries": found}
