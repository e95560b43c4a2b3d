"""Nx has several ways to name tasks and projects. This brings them to one."""

_TASK_OPTIONS = ("-t", "--target", "--targets")
_PROJECT_OPTIONS = ("-p", "--project", "--projects")


def plain_arguments(arguments: list[str]) -> list[str]:
    """`test web`, `run web:test` and `run-many -t test -p web` all give `test --projects=web`."""
    if not arguments or arguments[0].startswith("-"):
        return arguments
    verb, *rest = arguments
    projects, rest = _take_values(_PROJECT_OPTIONS, rest)
    if verb in ("run-many", "affected"):
        tasks, rest = _take_values(_TASK_OPTIONS, rest)
        if verb == "affected":
            rest.append("--affected")
    elif not rest or rest[0].startswith("-"):
        tasks = [verb]
        projects = projects or ["(default)"]
    elif verb == "run":
        project, _, task = rest.pop(0).partition(":")
        tasks, projects = [task or project], [project]
    else:
        tasks, projects = [verb], [rest.pop(0)]
    if projects:
        rest.insert(0, f"--projects={'|'.join(sorted(projects))}")
    return [*tasks, *_without_operands(rest)]


def _take_values(options: tuple[str, ...], words: list[str]) -> tuple[list[str], list[str]]:
    """The values of `-t a b` or `-t=a,b`, and the other words."""
    values, others = [], []
    is_taking = False
    for word in words:
        value = word
        if word.startswith("-"):
            option, _, value = word.partition("=")
            is_taking = option in options
        if is_taking:
            values += [each for each in value.split(",") if each]
        else:
            others.append(word)
    return values, others


def _without_operands(words: list[str]) -> list[str]:
    """A word that is left would pass for a task. It is an option's value, or chooses a part."""
    options: list[str] = []
    for word in words:
        if word.startswith("-"):
            options.append(word)
        elif options and options[-1] != "--" and "=" not in options[-1]:
            options[-1] += f"={word}"
        else:
            options.append(f"--only={word}")
    return options
