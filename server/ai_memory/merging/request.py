"""Checks that a merge or a rename can be made, before anything is changed."""

from ai_memory.common.names import folded, safe_name
from ai_memory.common.problem import Problem
from ai_memory.engine import Engine
from ai_memory.merging.plan import MergePlan, plan_file
from ai_memory.projects.project import GLOBAL, PRIVATE_MARK, Project, merge_command
from ai_memory.projects.routing import Routing
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.errors import ConflictError, NotFoundError, UserError

_MOST_SUGGESTED = 20
_SECONDS_THAT_A_CHECKOUT_IS_NEW = 7 * 86400


def plan_merge(engine: Engine, source: str, target: str, here: Project) -> MergePlan | None:
    """None if it has been made already. A name is `[WORKSPACE/]NAME`, or empty for `here`."""
    old = _as_typed(engine, source, here)
    into = _existing(engine, _as_typed(engine, target, here), here)
    if _same(old, into):
        raise UserError(f"{into} cannot be merged into itself.", remedy="Name two projects.")
    return _plan(engine, old, into, here, is_rename=False)


def plan_rename(engine: Engine, source: str, name: str, here: Project) -> MergePlan | None:
    """None if it has been made already. Without a workspace, `name` is in the project's own."""
    old = _as_typed(engine, source, here)
    workspace, _, own_name = name.rpartition("/")
    for part in filter(None, (workspace, own_name or "/")):
        if part != safe_name(part) or part.startswith(("_", PRIVATE_MARK)):
            raise UserError(
                f"{name[:80]!r} cannot name a project.",
                remedy="Give NAME or WORKSPACE/NAME: up to 60 letters, digits, dots and hyphens.",
            )
    workspaces = (p.workspace for p in _all(engine) if folded(p.workspace) == folded(workspace))
    new = Project(next(workspaces, workspace or old.workspace), own_name)
    return _plan(engine, old, new, here, is_rename=True)


def project_problems(engine: Engine, cwd: str | None) -> list[Problem]:
    """For `status`: a merge to finish, or one that a new checkout may want."""
    if plan := plan_file(engine.folder).read():
        return [_unfinished(plan)]
    since = engine.clock() - _SECONDS_THAT_A_CHECKOUT_IS_NEW
    relatives = engine.projects.relatives(cwd, noted_since=since) if cwd else {}
    return [
        Problem(
            f"This folder was kept apart from {project}, which {reason}.",
            f"If they are one project, run `{merge_command(project)}`.",
        )
        for project, reason in relatives.items()
    ]


def _plan(
    engine: Engine, old: Project, target: Project, here: Project, *, is_rename: bool
) -> MergePlan | None:
    if waiting := plan_file(engine.folder).read():
        if _same(waiting.target, target):
            return waiting
        problem = _unfinished(waiting)
        raise ConflictError(problem.problem, remedy=problem.remedy)
    source = _existing(engine, old, here)
    if source == target:
        return None
    for project in (source, target):
        if _same(project, GLOBAL) or project.workspace.startswith(PRIVATE_MARK):
            raise UserError(f"{project} is kept by ai-memory itself.", remedy="Name another.")
        _check_is_kept_here(engine, project)
    if is_rename:
        _check_is_free(engine, source, target)
    # Its plan names pages by the addresses that they have now.
    if (engine.folder.root / "upkeep" / "purging.json").exists():
        raise ConflictError("A purge did not finish.", remedy="Run `ai-memory purge` again first.")
    return MergePlan(source, target, is_rename)


def _unfinished(plan: MergePlan) -> Problem:
    verb = "rename" if plan.is_rename else "merge"
    return Problem(
        f"Moving {plan.source} to {plan.target} did not finish.",
        f"Run `ai-memory project {verb} {plan.source} {plan.target}` again.",
    )


def _as_typed(engine: Engine, text: str, here: Project) -> Project:
    """A bare name is looked for in this folder's workspace, and then in the others."""
    if not text:
        return here
    workspace, _, name = text.rpartition("/")
    project = Project(safe_name(workspace or here.workspace), safe_name(name))
    namesakes = [each for each in _all(engine) if folded(each.name) == folded(project.name)]
    is_here = any(_same(each, project) for each in namesakes)
    return namesakes[0] if not workspace and not is_here and len(namesakes) == 1 else project


def _existing(engine: Engine, project: Project, here: Project) -> Project:
    """By its present name."""
    project, known = engine.projects.named(project.workspace, project.name), _all(engine)
    for each in (*known, here):
        if _same(each, project):
            return each
    names = ", ".join(map(str, known[:_MOST_SUGGESTED])) or "none yet"
    raise NotFoundError(f"There is no project {project}.", remedy=f"Known: {names}.")


def _check_is_free(engine: Engine, source: Project, target: Project) -> None:
    if _same(source, target):
        raise ConflictError(
            f"{source} and {target} are one folder on Windows and macOS.",
            remedy="Rename it to something else first.",
        )
    if any(_same(each, target) for each in _all(engine)):
        raise ConflictError(
            f"There is a project {target} already.",
            remedy=f"To join the two, run `ai-memory project merge {source} {target}`.",
        )
    heir = engine.projects.named(target.workspace, target.name)
    if heir not in (source, target):
        raise ConflictError(
            f"{target} is an old name of {heir}, and markers may still use it.",
            remedy="Choose another name.",
        )


def _check_is_kept_here(engine: Engine, project: Project) -> None:
    for path, own in engine.projects.checkouts().items():
        if own != project:
            continue
        asked = Policy(path, str(engine.folder.root)).server
        if server := Routing(engine.folder).route(asked, path):
            raise UserError(
                f"The pages of {project} are on the server {server}.",
                remedy="Its owner can run this command there.",
            )


def _all(engine: Engine) -> list[Project]:
    return sorted({*engine.wiki.projects(), *engine.projects.all()})


def _same(one: Project, other: Project) -> bool:
    return folded(str(one)) == folded(str(other))
