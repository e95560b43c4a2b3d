"""Tells what a command line runs, and when one run includes another."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ai_memory.sessions.commands import effects
from ai_memory.sessions.commands.arguments import Call, call_of, purpose_of, sort_arguments
from ai_memory.sessions.commands.formats.output_format import OutputFormat
from ai_memory.sessions.commands.runners import IMPLIED, Purpose, Runner, TaskOperands
from ai_memory.sessions.commands.steps import ShellStep, joined, steps_of

_ANY_RUNNER = Runner("")
# They ask a question of something that is running. The answer may be an error.
_PROBES = (
    "curl wget http ping nc telnet sqlite3 psql mysql mongosh redis-cli json.tool openssl "
    "pg_isready fuser getent pkg-config dpkg-query ast-grep zgrep"
)
# A variable with such a name turns on tests that are otherwise skipped.
_TURNS_ON_TESTS = re.compile(r"\w*(?:E2E|INTEGRATION|SLOW|LIVE)\w*=")
_ANDROID_TESTS = re.compile(r"test\w+UnitTest")  # One build variant's share of `test`.
_ONLY_REPORTS = ("--check", "-check", "--diff", "-l", "--list-different", "--verify-no-changes")
_LEAVES_FILES_ALONE = ("git add", "git commit", "git fetch", "git push", "git tag", "gh api")


@dataclass(frozen=True, kw_only=True)
class Invocation:
    runner: str  # The program with its subcommand or task: `pytest`, `go test`, `npm lint`.
    folder: str
    host: str = ""
    targets: frozenset[str] = frozenset()  # From the root of the checkout. None is all of `folder`.
    narrowing: frozenset[str] = frozenset()
    widening: frozenset[str] = frozenset()
    options: tuple[str, ...] = ()  # Those that may change the verdict, we do not know how.
    purpose: Purpose | None = None
    language: str = ""
    is_task: bool = False  # It runs whatever the project has put under that name.
    script: str = ""
    is_probe: bool = False  # A question or a scrap of code, which nobody will run again.
    step: ShellStep = field(compare=False)

    @property
    def program(self) -> str:
        return self.runner.partition(" ")[0]

    @property
    def is_check(self) -> bool:
        """A test, build or lint run, as opposed to any other command."""
        if self.purpose is Purpose.FORMAT:
            return "check" in self.runner or any(w in _ONLY_REPORTS for w in self.step.words)
        return self.purpose is not None

    @property
    def is_whole(self) -> bool:
        return not self.targets and not self.narrowing

    def prints(self, known: OutputFormat) -> bool:
        names = known.runners.split(",")
        return self.runner in names or self.program in names

    def includes(self, other: "Invocation") -> bool:
        """Whether this run passing means that the other would pass."""
        is_as_strict = self.options == other.options and self.widening >= other.widening
        return is_as_strict and self.covers(other)

    def covers(self, other: "Invocation") -> bool:
        """Whether it runs all that the other does, though maybe with other options."""
        if other.runner not in (self.runner, *IMPLIED.get(self.runner, "").split(",")):
            return False
        if self.host and other.host and self.host != other.host:
            return False
        if not all(_lets_through(mine, other.narrowing) for mine in self.narrowing):
            return False
        if self.folder != other.folder and not self._looks_into(other):
            return False
        if not self.targets and self.folder == other.folder:
            return True
        return all(self.reaches(target) for target in other.targets or [other.folder])

    def reaches(self, path: str) -> bool:
        """Whether a file, a folder or a test such as `a.py::test_b` is in what it checks."""
        return any(is_under(path, target) for target in self.targets or [self.folder])

    def is_akin_to(self, other: "Invocation") -> bool:
        """The same command, or the same checker on more or less of the project."""
        return self == other or (self.runner == other.runner and self.is_check)

    def _looks_into(self, other: "Invocation") -> bool:
        """Whether the paths alone tell what two runs in different folders have in common."""
        if self.is_task or not self.is_check:
            return False
        # A hidden folder may be another worktree.
        if any(re.search(r"^/|(?:^|/)\.", each) for each in (other.folder, self.folder)):
            return False
        # With no paths, a runner goes by the settings that it finds in its folder.
        return bool(self.targets or other.targets) or self.language == "go"


def is_under(path: str, place: str) -> bool:
    place = place.removesuffix("/...")
    return not place or path == place or path.startswith((f"{place}/", f"{place}:", f"{place}["))


def _lets_through(mine: str, theirs: frozenset[str]) -> bool:
    """`-run A|B` runs all that `-run A` does."""
    option, _, value = mine.partition(" ")
    for each in theirs:
        their_option, _, their_value = each.partition(" ")
        if option == their_option and set(their_value.split("|")) <= set(value.split("|")):
            return True
    return False


@lru_cache(maxsize=1024)
def invocations(command: str, folder: str = "") -> tuple[Invocation, ...]:
    """What a command line really runs, without its `cd`, lookups and launchers."""
    runs = []
    for step in steps_of(command, folder):
        if step.is_lookup:
            continue
        # Most of what runs inside `$(…)` only fetches a value.
        runs += [run for run in _runs_of(step) if run.is_check or not step.is_substituted]
    return tuple(runs)


def written_files(command: str) -> list[str]:
    """Files that a command plainly edits: `cat > x`, `tee x`, `sed -i` and `Set-Content x`."""
    files = []
    for step in steps_of(command):
        # After a `cd`, paths would be relative to somewhere else.
        if not step.folder and not step.host:
            files += effects.plainly_written(step)
    return [name for name in files if not name.startswith(("/dev/", "$", "-"))]


def may_write(command: str) -> bool:
    """Whether a command line could change files in the checkout, other than a build's own."""
    return any(map(_may_write, steps_of(command)))


def places_written(command: str) -> list[str]:
    """Where a command line writes, if it names the place: `git -C ../web apply`, `perl -pi`."""
    places = []
    for step in steps_of(command):
        if not step.host and _may_write(step):
            places += [joined(step.folder, path) for path in effects.places_written(step)]
    return places


def _may_write(step: ShellStep) -> bool:
    if effects.redirects_into_checkout(step):
        return True
    if step.is_lookup:
        return effects.is_writing_lookup(step)
    for run in _runs_of(step):
        if run.runner in _LEAVES_FILES_ALONE or run.runner.startswith(("gh issue", "gh pr create")):
            continue
        # A project's own lint, check or build task often formats or generates code too.
        is_open_ended = run.is_task and run.purpose not in (Purpose.TEST, Purpose.TYPES)
        is_rewriting = effects.has_rewriting_option(step) or re.search("fix|update", run.runner)
        if not run.is_check or is_open_ended or is_rewriting or run.runner == "pre-commit run":
            return True
    return False


def _runs_of(step: ShellStep) -> list[Invocation]:
    call = call_of(step.words)
    if call.runner:
        runs = _runner_runs(call, call.runner, step)
        if effects.only_asks(step) and not any(run.is_check for run in runs):
            return [replace(run, is_probe=True) for run in runs]
        return runs
    is_probe = _is_probe(call, step)
    purpose = None if is_probe or step.is_fed else purpose_of(call.name)
    if purpose:
        (run,) = _runner_runs(call, replace(_ANY_RUNNER, purpose=purpose), step)
    else:
        options = tuple(word for word in call.arguments if word not in ("-q", "-v", "--verbose"))
        run = Invocation(
            runner=call.name, folder=step.folder, host=step.host, options=options, step=step
        )
    script = joined(step.folder, call.script) if call.script else ""
    return [replace(run, script=script, is_task=bool(script), is_probe=is_probe)]


def _is_probe(call: Call, step: ShellStep) -> bool:
    if call.is_inline_code or effects.is_scratch(call.script):
        return True
    if step.program in _PROBES.split():
        return True
    return effects.only_asks(step) and not purpose_of(call.name)


def _runner_runs(call: Call, runner: Runner, step: ShellStep) -> list[Invocation]:
    """One run, or for `make lint test` one for each task."""
    found = sort_arguments(call.arguments, runner)
    folder = joined(step.folder, found.folder)
    switches = {variable for variable in step.variables if _TURNS_ON_TESTS.match(variable)}
    tasks, operands = _tasks_and_rest(found.operands, runner)
    run = Invocation(
        runner=call.name,
        folder=folder,
        host=step.host,
        targets=_targets(operands, folder, runner),
        narrowing=frozenset(found.narrowing),
        widening=frozenset(found.widening | switches),
        options=tuple(sorted(found.others)),
        purpose=runner.purpose,
        language=runner.language,
        is_probe=bool(operands) and all(map(effects.is_scratch, operands)),
        step=step,
    )
    if runner.tasks is TaskOperands.NONE:
        return [run]
    return [_task_run(run, task) for task in tasks or [""]]


def _tasks_and_rest(operands: list[str], runner: Runner) -> tuple[list[str], list[str]]:
    if runner.tasks is TaskOperands.ALL:
        return [task for task in operands if task != "clean"] or operands, []
    if runner.tasks is TaskOperands.FIRST:
        if operands[:1] in (["run"], ["run-script"]):
            operands = operands[1:]
        return operands[:1], operands[1:]
    return [], operands


def _task_run(run: Invocation, task: str) -> Invocation:
    narrowing = run.narrowing
    if run.runner == "gradle" and ":" in task:  # `:core:test` is one module's `test`.
        module, _, task = task.rpartition(":")
        narrowing |= {f"module {module.strip(':')}"}
    if run.runner == "gradle" and _ANDROID_TESTS.fullmatch(task):
        narrowing |= {f"variant {task}"}
        task = "test"
    if run.runner == "sbt" and task.startswith(("testOnly", "testQuick")):
        narrowing |= {task}
        task = "test"
    name = f"{run.runner} {task}".strip()
    return replace(run, runner=name, narrowing=narrowing, purpose=purpose_of(name), is_task=True)


def _targets(operands: list[str], folder: str, runner: Runner) -> frozenset[str]:
    named = [word for word in operands if word not in runner.everything.split()]
    if runner.language == "go" and runner.names.startswith("go ") and named in ([], ["."]):
        return frozenset([joined(folder, "(this package)")])  # Go alone means one folder by that.
    named = [word for word in named if not word.endswith((".sln", ".slnx"))]  # All its projects.
    targets = {joined(folder, word.removesuffix("...")) for word in named}
    return frozenset() if folder in targets else frozenset(targets)
