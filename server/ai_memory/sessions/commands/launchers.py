"""Programs that only start another, such as `uv run` and `docker compose exec web`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ai_memory_hooks.capture.shell import is_assignment, program_name


@dataclass(frozen=True)
class Launcher:
    name: str
    valued: str = ""  # Its options that take the next word as their value.
    folder: str = ""  # Of its options, those that name the folder to run in...
    host: str = ""  # ...and those that name a package to run in.
    operands: int = 0  # How many words stand between its options and the command.
    is_container: bool = False  # Its operand names where the command runs.


_UV = "--extra --with --group --python -p --package --project --from --env-file --index"
_CONTAINER = (
    "-f --file -p --project-name --profile --env-file -e --env -u --user -w --workdir -v --volume "
    "--name --network --platform --entrypoint --mount"
)
LAUNCHERS = (
    *map(Launcher, ("time", "command", "exec", "nohup", "xvfb-run", "caffeinate", "corepack")),
    *map(Launcher, ("rtk proxy", "rtk test", "rtk err", "rtk summary", "rtk", "cross-env")),
    *map(Launcher, ("poetry run", "pdm run", "hatch run", "pipenv run", "rye run", "pipx run")),
    *map(Launcher, ("bundle exec", "composer exec", "devbox run", "asdf exec", "xcrun", "bun x")),
    Launcher("fvm"),
    Launcher("env", "-u", folder="-C"),
    Launcher("sudo", "-u"),
    Launcher("nice", "-n"),
    Launcher("xargs", "-I -n -P -L"),
    Launcher("dotenv", "-e -f"),
    Launcher("timeout", "-k -s", operands=1),
    Launcher("gtimeout", "-k -s", operands=1),
    Launcher("direnv exec", operands=1),
    Launcher("uv run", _UV, folder="--directory"),
    Launcher("uvx", _UV),
    Launcher("pixi run", "-e"),
    Launcher("conda run", "-n -p"),
    Launcher("coverage run", "--source"),
    Launcher("mise exec", folder="-C"),
    Launcher("mise x", folder="-C"),
    Launcher("nix develop"),
    Launcher("npx", "-p --package"),
    Launcher("bunx"),
    Launcher("pnpm dlx"),
    Launcher("pnpm exec", folder="-C --dir", host="--filter -F"),
    Launcher("npm exec", folder="--prefix", host="-w --workspace"),
    Launcher("yarn exec", folder="--cwd"),
    Launcher("kubectl exec", "-n -c", operands=1, is_container=True),
    *(
        Launcher(f"{program} {verb}", _CONTAINER, operands=1, is_container=True)
        for program in ("docker compose", "docker-compose", "docker", "podman compose", "podman")
        for verb in ("exec", "run")
    ),
)
_TOOL_VERSION = re.compile(r"[\w:-]+@[\w.]+")


@dataclass
class Launched:
    """A command without its launchers, and what they said about it."""

    words: list[str]
    variables: list[str] = field(default_factory=list)
    folder: str = ""
    host: str = ""


def without_launchers(words: Sequence[str]) -> Launched:
    launched = Launched(list(words))
    while launched.words:
        if is_assignment(launched.words[0]):
            launched.variables.append(launched.words.pop(0))
        elif not (_drop_launcher(launched) or _drop_python(launched)):
            break
    return launched


def _drop_launcher(launched: Launched) -> bool:
    program = program_name(launched.words[0])
    for launcher in LAUNCHERS:
        name, *verbs = launcher.name.split()
        if name == program and _drop(launcher, verbs, launched):
            return True
    return False


def _drop(launcher: Launcher, verbs: list[str], launched: Launched) -> bool:
    """Changes `launched` only if it starts with this launcher and a command follows."""
    rest, folder, host = launched.words[1:], launched.folder, launched.host
    valued = f"{launcher.valued} {launcher.folder} {launcher.host}".split()
    operands = launcher.operands
    while rest:
        word = rest.pop(0)
        if word.startswith("-"):
            option, _, value = word.partition("=")
            if word in valued and rest:
                value = rest.pop(0)
            if option in launcher.folder.split():
                folder = value
            if option in launcher.host.split():
                host = value
        elif verbs:
            if word != verbs.pop(0):
                return False
        elif operands:
            operands -= 1
            if launcher.is_container:
                host = word
        elif not (_TOOL_VERSION.fullmatch(word) and rest[:1] == ["--"]):
            launched.words, launched.folder, launched.host = [word, *rest], folder, host
            return True
    return False


def _drop_python(launched: Launched) -> bool:
    """`python -m pytest` is `pytest`."""
    program, *arguments = launched.words
    if not re.fullmatch(r"py|python[\d.]*", program_name(program)):
        return False
    while arguments and arguments[0].startswith("-"):
        option = arguments.pop(0)
        if option == "-m" and arguments:
            launched.words = arguments
            return True
        if option in ("-W", "-X"):
            arguments = arguments[1:]
    return False
