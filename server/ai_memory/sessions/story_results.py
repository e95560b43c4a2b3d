"""What came of a task, for the end of its section: files, commits and commands."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ai_memory.common.quoting import code_list
from ai_memory.common.shaped_text import plain_line, shaped
from ai_memory.sessions import events, wording
from ai_memory.sessions.commands.invocation import invocations
from ai_memory.sessions.events import Command, Committed, Event, Outcome

_MAX_FILES = 60
_MAX_CHECKS = 30
_MAX_OTHER_COMMANDS = 20


@dataclass
class Results:
    """Each file and command is in it once, however often it came up."""

    files: dict[str, None] = field(default_factory=dict)
    commits: dict[str, str] = field(default_factory=dict)  # Their messages, worded.
    checks: dict[str, Command] = field(default_factory=dict)  # The last run of each.
    other_commands: dict[str, None] = field(default_factory=dict)

    def note(self, event: Event) -> None:
        if isinstance(event, events.Edit | Command):
            self.files.update(dict.fromkeys(event.paths))
        if isinstance(event, Committed):
            self.commits[event.commit] = _message(event)
        elif isinstance(event, Command) and event.outcome is not Outcome.LOOKUP:
            if any(run.is_check for run in invocations(event.command)):
                self.checks[f"{event.folder}\n{event.command}"] = event
            elif event.outcome not in (Outcome.FAILED, Outcome.CANCELLED):
                self.other_commands[event.command] = None

    @classmethod
    def of_all(cls, parts: Iterable["Results"]) -> "Results":
        whole = cls()
        for part in parts:
            whole.files |= part.files
            whole.commits |= part.commits
            whole.checks |= part.checks
            whole.other_commands |= part.other_commands
        return whole

    def worded(self, fates: Mapping[str, str]) -> list[str]:
        """`fates` says what became of the commits that no longer stand."""
        blocks = []
        for commit, message in self.commits.items():
            fate = f" ({fates[commit]})" if commit in fates else ""
            blocks.append(f"**Committed** `{commit[:8]}`{fate}{message}")
        if self.files:
            blocks.append(f"**Edited** {code_list(list(self.files), _MAX_FILES)}")
        if self.checks:
            blocks += ["**Checks, as last run**", "\n".join(self._check_lines())]
        commands = list(self.other_commands)
        if self.commits:  # They say more than the commands that made them.
            commands = [command for command in commands if not _only_commits(command)]
        if commands:
            blocks.append(f"**Ran** {code_list(commands, _MAX_OTHER_COMMANDS)}")
        return blocks

    def _check_lines(self) -> list[str]:
        latest = sorted(self.checks.values(), key=lambda check: check.at)[-_MAX_CHECKS:]
        lines = []
        for position, check in enumerate(latest, 1):
            if not any(_runs_again(later, check) for later in latest[position:]):
                lines.append(f"- {wording.command_line(check)} {wording.verdict(check)}.")
        if earlier := len(self.checks) - len(latest):
            lines.append(f"- and {earlier} earlier")
        return lines


def _runs_again(later: Command, check: Command) -> bool:
    """Perhaps in other words: with another `| tail`, or among more checks."""
    if later.folder != check.folder:
        return False
    wanted = (run for run in invocations(check.command) if run.is_check)
    return all(any(again.includes(run) for again in invocations(later.command)) for run in wanted)


def _only_commits(command: str) -> bool:
    runs = invocations(command)
    return bool(runs) and all(run.runner in ("git add", "git commit") for run in runs)


def _message(commit: Committed) -> str:
    subject, _, reason = commit.message.partition("\n")
    if not subject:
        return ""
    return f": {plain_line(subject)}\n\n{shaped(reason)}".rstrip()
