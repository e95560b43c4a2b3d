"""Who may read a merged project. Nobody gains access to a page that was closed to them."""

from ai_memory.contract.admin import Level
from ai_memory.merging.plan import MergePlan
from ai_memory.team_server.rights import Rights
from ai_memory.team_server.users import ProjectAccess, Users

_LOWEST_FIRST: tuple[Level | None, ...] = (None, "read", "write")


def merged_access(users: Users, plan: MergePlan) -> ProjectAccess | None:
    """Each user keeps the lower of their two levels. None if neither project has any rule."""
    projects = [plan.source] if plan.is_rename else [plan.source, plan.target]
    rules = list(filter(None, map(users.access_to, projects)))
    if not rules and not users.access_to(plan.target):
        return None
    grants: dict[str, Level] = {}
    for user in {user for each in rules for user in each.grants}:
        levels = map(Rights(users, user).level, projects)
        if level := min(levels, key=_LOWEST_FIRST.index):
            grants[user] = level
    return ProjectAccess(restricted=any(each.restricted for each in rules), grants=grants)


def apply_access(users: Users, plan: MergePlan) -> None:
    """The old name keeps its rules, since git's history still has pages under it."""
    if plan.access:
        users.restrict(plan.target, restricted=plan.access.restricted)
        present = users.access_to(plan.target) or ProjectAccess()
        for user in (present.grants.keys() | plan.access.grants.keys()) & users.by_name.keys():
            users.grant(plan.target, user, plan.access.grants.get(user))
