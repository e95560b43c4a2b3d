"""What a run that passed says about an earlier failure that it does not simply include."""

import posixpath
import re

from ai_memory.sessions.commands import pipes
from ai_memory.sessions.commands.error_lines import locations_in
from ai_memory.sessions.commands.false_starts import MISSING_MODULE
from ai_memory.sessions.commands.formats.output_format import OutputFormat
from ai_memory.sessions.commands.invocation import Invocation, is_under
from ai_memory.sessions.commands.runners import Purpose
from ai_memory.sessions.commands.signs import Output
from ai_memory.sessions.commands.steps import joined

# A task with such a name does all of its kind, unlike `test:unit` or `lint:css`.
_GENERAL_TASK = re.compile(
    r"(?:run[_-]?)?(?:tests?|lint|build|compile|check|type-?check|check[:-]types)"
    r"(?:[:_-](?:all|ci|fix|run|cov|coverage))?(?:\.\w+)?"
)
# One file of a suite, which was run by itself: `python test_tax.py`, `./ring_test`.
_TEST_FILE = re.compile(r"test_\w+\.(?:py|rb)|\w+[_.](?:test|spec)(?:\.(?:py|rb|[cm]?[jt]s))?")
# Any of these carries on, or gives up, what another began.
_MERGING = ("git merge", "git pull", "git rebase", "git cherry-pick", "git revert", "git am")
_SAME_AIM = (
    _MERGING,
    ("git checkout", "git switch"),
    ("npm install", "npm i", "npm ci", "npm add"),
)
_TESTS_RAN = r"^FAILED \S+::|\b[1-9]\d* (?:failed|failing|failures?)\b"
_PACKAGE_OPTIONS = ("--filter", "-F", "-w", "--workspace")


def is_variant(passed: Invocation, failed: Invocation) -> bool:
    """Another way to do the same thing, such as `git add -f` after `git add`."""
    if "--dry-run" in passed.step.words:
        return False
    if any(passed.runner in group and failed.runner in group for group in _SAME_AIM):
        return True
    return passed.runner == failed.runner


def is_second_try(later: Invocation, mistaken: Invocation) -> bool:
    """Whether a run that reached the code is what a mistyped or blocked one was meant to be."""
    if mistaken.is_check and later.is_check:
        return later.purpose is mistaken.purpose or later.program == mistaken.program
    return is_variant(later, mistaken)


def found_its_modules(passed: Invocation, failed: Invocation, errors: Output) -> bool:
    """Whether a check that could not import has passed in another environment."""
    if not errors.mentions(MISSING_MODULE) or errors.mentions(_TESTS_RAN):
        return False
    if not passed.is_check or passed.runner != failed.runner:
        return False
    if passed.step.started_as == failed.step.started_as or passed.folder != failed.folder:
        return False
    if passed.host and failed.host and passed.host != failed.host:
        return False
    # An import that is really broken stays so in a file that the later run left out.
    places = [joined(failed.folder, place) for place in errors.failed_places]
    if passed.narrowing - failed.narrowing:
        return not places
    return all(passed.reaches(place) for place in places)


def stands_in_for(passed: Invocation, failed: Invocation, errors: Output) -> bool:
    """Whether it is the same check by another road, as `npm test` is for `npx vitest`."""
    if not passed.is_check:
        return False
    # `-r` only adds packages, so a run without it is no less strict within its own.
    if not failed.widening <= passed.widening | {"-r"}:
        return False
    if _compiled_the_same_files(passed, failed, errors):
        return True
    if passed.runner == failed.runner:
        return _is_same_package(passed, failed)

    # Another program's arguments cannot be compared, so it must have checked everything.
    if not passed.is_whole or not is_under(failed.folder, passed.folder):
        return False
    if passed.language and failed.language and passed.language != failed.language:
        return False
    if _TEST_FILE.fullmatch(failed.program) and failed.script and not passed.script:
        return passed.purpose is Purpose.TEST and (_is_general(passed) or not passed.is_task)
    if passed.is_task:
        return _task_stands_in(passed, failed, errors)
    return _runner_stands_in(passed, failed, errors)


def _runner_stands_in(passed: Invocation, failed: Invocation, errors: Output) -> bool:
    """`npx vitest` passed, and the errors of `npm test` were vitest's."""
    known = _reporter(errors)
    if not known or passed.runner not in known.runners.split(","):
        return False
    if failed.is_check and not failed.is_task:
        return False  # It was a runner of its own, and no wrapper of this one.
    return known.purpose is not Purpose.TEST or _is_general(failed)


def _task_stands_in(passed: Invocation, failed: Invocation, errors: Output) -> bool:
    """`npm test` passed, and what had failed was a test."""
    if not _is_general(passed):
        return False
    known = _reporter(errors)
    cause = known.purpose if known else failed.purpose
    if cause is Purpose.TEST and failed.is_task and not _is_general(failed):
        return False  # `test:integration` is seldom part of `test`.
    if cause is Purpose.BUILD and passed.purpose is Purpose.TEST:
        return failed.language != "javascript"  # Elsewhere, tests are compiled first.
    if cause is Purpose.TYPES and passed.purpose is Purpose.OTHER:
        return True  # A task named `check` usually checks types.
    return cause is passed.purpose


def casts_doubt(passed: Invocation, failed: Invocation, errors: Output) -> bool:
    """Whether it makes the failure unlikely to be true now, though it proves nothing."""
    if not passed.is_check or not is_under(failed.folder, passed.folder):
        return False
    if passed.runner == failed.runner:
        if not failed.widening <= passed.widening:
            return False
        is_plainer = passed.covers(failed) and set(passed.options) < set(failed.options)
        return is_plainer or (passed.is_whole and passed.folder != failed.folder)
    known = _reporter(errors)
    if not known or not passed.is_whole or passed.language != failed.language:
        return False
    # Most builds check types, and tests compile what a linter could not.
    follows = {Purpose.TYPES: Purpose.BUILD, Purpose.BUILD: Purpose.TEST}
    return known.purpose in follows and follows[known.purpose] is passed.purpose


def would_have_shown(rerun: Invocation, errors: Output) -> bool:
    """Whether a rerun with no verdict and no red sign shows that these errors are gone."""
    if not rerun.step.filters or rerun.step.is_output_diverted or rerun.step.then == "&":
        return False
    if not rerun.is_check:
        return pipes.shows_end(rerun.step) and bool(errors.red_formats)
    if rerun.purpose in (Purpose.TEST, Purpose.BROWSER_TEST):
        return False  # It may only have hung.
    words = pipes.searched_for(rerun.step)
    found = [line for line in errors.lines if any(word in line for word in words)]
    return Output("\n".join(found)).has_errors


def has_newer_report(later: Invocation, errors: Output, earlier: Invocation, old: Output) -> bool:
    """Whether one compiler or linter has since been through the same code by another command."""
    known = _reporter(errors)
    if not known or known is not _reporter(old) or known.purpose is Purpose.TEST:
        return False
    return later.is_check and later.is_whole and later.folder == earlier.folder


def ran_failed_tests(passed: Invocation, failed: Invocation, errors: Output) -> bool:
    """Whether a narrower run held every test or file that the errors name."""
    if not failed.widening <= passed.widening or passed.options != failed.options:
        return False
    if passed.narrowing:
        names = errors.failed_tests
        return bool(names) and all(_is_chosen(name, passed) for name in names)
    places = errors.failed_places or _files_in(errors)
    return bool(places) and all(_holds(passed, joined(failed.folder, place)) for place in places)


def names_every_failed_test(errors: Output) -> bool:
    counts = re.findall(r"\b(\d{1,9}) (?:failed|failures|failing|errors)\b", errors.text)
    named = set(errors.failed_tests)
    located = locations_in(tuple(errors.lines))
    return max(map(int, counts), default=0) <= len(named or located)


def _files_in(errors: Output) -> list[str]:
    return [file for file, _ in locations_in(tuple(errors.lines))]


def _reporter(errors: Output) -> OutputFormat | None:
    """The test runner, compiler or linter that printed these errors."""
    return next((each for each in errors.red_formats if each.purpose), None)


def _compiled_the_same_files(passed: Invocation, failed: Invocation, errors: Output) -> bool:
    known = _reporter(errors)
    if not known or known.purpose is not Purpose.BUILD or failed.purpose is Purpose.LINT:
        return False
    if passed.is_task or passed.runner not in known.runners.split(","):
        return False
    if failed.purpose is Purpose.TEST and passed.purpose is not Purpose.TEST:
        return False  # A build leaves out the tests' own code.
    if passed.language != "go" and not passed.is_whole:
        return False
    files = [joined(failed.folder, file) for file in _files_in(errors)]
    return bool(files) and all(map(passed.reaches, files))


def _is_general(run: Invocation) -> bool:
    return _GENERAL_TASK.fullmatch(run.runner.rpartition(" ")[2]) is not None


def _is_same_package(passed: Invocation, failed: Invocation) -> bool:
    """`pnpm --filter web test`, `cd web && pnpm test`, and `pnpm -r test` for all packages."""
    if passed.targets or passed.options != failed.options:
        return False
    if not passed.narrowing and passed.widening & {"-r", "--recursive", "--workspaces", "-ws"}:
        return is_under(failed.folder, passed.folder)
    if any(each.partition(" ")[0] not in _PACKAGE_OPTIONS for each in passed.narrowing):
        return False
    if not passed.narrowing and not failed.narrowing:
        return False  # Two folders of one name are not one package.
    package = _package_of(passed)
    return bool(package) and package == _package_of(failed)


def _package_of(run: Invocation) -> str:
    for each in run.narrowing:
        option, _, value = each.partition(" ")
        if option in _PACKAGE_OPTIONS:
            return posixpath.basename(value)
    return posixpath.basename(run.folder)


def _is_chosen(test: str, run: Invocation) -> bool:
    for each in run.narrowing:
        option, _, value = each.partition(" ")
        if option in ("--skip", "-skip", "--ignore", "--deselect", "--exclude", "-E", "-x"):
            return False
        if any(name and name.strip("^$*") in test for name in re.split(r"\|| or ", value)):
            return True
    return False


def _holds(run: Invocation, place: str) -> bool:
    # Go names a package by its import path, which ends in its folder.
    is_imported = any(f"/{target}/" in f"{place}/" for target in run.targets)
    return run.reaches(place) or (run.language == "go" and is_imported)
