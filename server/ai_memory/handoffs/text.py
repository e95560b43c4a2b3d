"""Writes a session's work for the next agent. It states what was seen apart from what was said."""

from ai_memory.common.quoting import code_list
from ai_memory.common.text import one_line, size
from ai_memory.handoffs import results, users_words
from ai_memory.handoffs.agents_words import agents_sections
from ai_memory.handoffs.budget import fit
from ai_memory.handoffs.excerpts import message_line
from ai_memory.sessions.events import GitState
from ai_memory.sessions.work import Work

_FINISHED_BYTES = 4_500
_MAX_COMMITS = 3


def describe(work: Work, opening: str, page: str, git_now: GitState | None, budget: int) -> str:
    """Unfinished work, between an opening sentence and a pointer to the whole story."""
    closing = f"The whole session, with all that is left out here: {page}"
    latest_words, earlier_words = agents_sections(work)
    sections = [
        users_words.current_task(work),
        results.failing(work),
        results.files_and_checkout(work, git_now),
        latest_words,
        results.open_plan(work),
        results.last_commands(work),
        users_words.what_was_asked(work),
        earlier_words,
        results.fixes(work),
        results.finished_earlier(work),
    ]
    body = fit(sections, budget - size(f"{opening}\n\n\n\n{closing}"))
    return "\n\n".join(filter(None, [opening, body, closing]))


def describe_finished(work: Work, opening: str, page: str, budget: int = _FINISHED_BYTES) -> str:
    """A few lines on the last task, and what the user said that may outlast it."""
    task = work.task_in_hand
    request = task.request
    asked = task.title if request.says_nothing else one_line(request.prompt, 300)
    lines = [opening, f"Asked: {asked}"]
    if last_words := task.turns[-1].last_words:
        # With nothing changed, what it said is all that came of the work.
        limit = 600 if task.has_edits else 1_000
        lines.append(f"The agent's claim: {message_line(last_words, limit)}")
    reverted = work.changes.reverted
    if files := [work.shown(file) for file in results.changed_files(work)]:
        lines.append(f"Changed: {code_list(files, 6)}")
    if files := [work.shown(file) for file in task.files if file in reverted]:
        lines.append(f"Tried and reverted: {code_list(files, 4)}")
    lines += map(results.undone_line, task.undone_commits[-_MAX_COMMITS:])
    lines += [f"Committed {results.commit_line(each)}" for each in task.commits[-_MAX_COMMITS:]]
    head, closing = "\n".join(lines), f"The whole session: {page}"
    is_told = not request.is_answer and size(request.prompt) <= 300
    sections = [
        users_words.what_was_asked(work, told=[request] if is_told else []),
        results.finished_earlier(work),
    ]
    rest = fit(sections, min(budget, _FINISHED_BYTES) - size(f"{head}\n\n\n\n{closing}"))
    return "\n\n".join([head, rest, closing]) if rest else f"{head}\n{closing}"
