"""What recording needs from git. Each method answers None while git still runs."""

from collections.abc import Callable, Collection
from functools import partial

from ai_memory.recording.between_hooks import Gap
from ai_memory.recording.git.checkout_reading import CheckoutQuestion, Statuses, read_checkouts
from ai_memory.recording.git.checkouts import Checkouts
from ai_memory.recording.git.jobs import GitJobs
from ai_memory.sessions.commits import CommitName, Commits, commits_after, read_commits
from ai_memory.sessions.events import GitState
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder

_MOST_READ_AHEAD = 50


class GitQuestions:
    def __init__(
        self, folder: DataFolder, jobs: GitJobs, checkouts: Checkouts, clock: Callable[[], float]
    ) -> None:
        self._data_dir = str(folder.root)
        self._jobs, self._checkouts, self._clock = jobs, checkouts, clock
        self._read_ahead: Commits = {}

    def commits(self, session: Session, gap: Gap | None) -> Commits | None:
        if not gap or not (wanted := gap.commits_to_read):
            return {}
        if not self._read_ahead.keys() >= set(wanted):
            run = partial(_read_with_later_commits, self._data_dir, wanted, gap.end.reflog_sizes)
            if (found := self._jobs.ask(session, wanted, run, gap.moves)) is None:
                return None
            self._read_ahead |= found
        return {name: self._read_ahead[name] for name in wanted}

    def forget_commits(self) -> None:
        """Once no record waits for them. What may be kept of a commit depends on the choices."""
        self._read_ahead = {}

    def states(self, session: Session, statuses: Statuses) -> list[GitState] | None:
        """Of each checkout that the session has worked in."""
        return self._read(session, self._checkouts.questions(session), statuses)

    def reverts(self, session: Session, files: Collection[str]) -> list[GitState] | None:
        """The states that show any of these files to have been reverted."""
        states = self._read(session, self._checkouts.questions_about(session, files), Statuses())
        if states is None:
            return None
        return [state for state in states if not set(files).isdisjoint(state.reverted)]

    def _read(
        self, session: Session, questions: list[CheckoutQuestion], statuses: Statuses
    ) -> list[GitState] | None:
        if not questions:
            return []
        run = partial(read_checkouts, questions, statuses, self._clock())
        worktrees = [question.policy.folder for question in questions]
        return self._jobs.ask(session, questions, run, worktrees)


def _read_with_later_commits(
    data_dir: str, wanted: list[CommitName], reflog_sizes: dict[str, int]
) -> Commits:
    """In a backlog, the next records will ask for those, and each would cost another round."""
    later = [
        (worktree, commit)
        for worktree in {worktree for worktree, _ in wanted}
        for commit in commits_after(worktree, reflog_sizes[worktree])[:_MOST_READ_AHEAD]
    ]
    return read_commits(data_dir, [*wanted, *later])
