"""A turn: one prompt of the user's, and all that the agent did about it."""

from collections import deque
from dataclasses import dataclass, field
from functools import cached_property

from ai_memory.sessions import prompts
from ai_memory.sessions.events import Command, Committed, Decision

# An answer longer than this makes sense without its question.
_LONGEST_ANSWER = 200
_COMMANDS_KEPT = 4


@dataclass
class Message:
    text: str
    ends_turn: bool = False
    follows_failure: bool = False


@dataclass(eq=False)
class Turn:
    prompt: str = ""
    before: str = ""  # The agent's last words before the prompt.
    messages: list[Message] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    files: dict[str, None] = field(default_factory=dict)
    # The last few that did more than look.
    commands: deque[Command] = field(default_factory=lambda: deque(maxlen=_COMMANDS_KEPT))
    commits: list[Committed] = field(default_factory=list)
    undone_commits: list[Committed] = field(default_factory=list)
    summary: str = ""  # Of a compaction during or after it.
    tool_calls: int = 0
    is_finished: bool = False  # The agent ended it with a reply.
    left_failures: bool = False
    is_on_new_branch: bool = False  # The branch changed before its first edit.
    from_agent: str = ""  # The agent of the session that it was inherited from.

    @property
    def last_words(self) -> str:
        return self.messages[-1].text if self.messages else ""

    @cached_property
    def says_nothing(self) -> bool:
        return prompts.is_filler(self.prompt)

    @cached_property
    def is_answer(self) -> bool:
        """Whether the prompt cannot be understood without what the agent said before it."""
        if not self.before or not self.prompt or len(self.prompt) > _LONGEST_ANSWER:
            return False
        if self.says_nothing or prompts.opens_with_assent(self.prompt):
            return True
        if not prompts.asks_user(self.before) or not self.is_statement:
            return False
        if prompts.opens_like_yes_or_no(self.prompt):
            return True
        # Anything else is a new request, which passes the question over.
        return prompts.is_terse(self.prompt) or prompts.shared_share(self.prompt, self.before) > 0.3

    @property
    def needs_context(self) -> bool:
        """An answer, or a request such as "fix those too"."""
        return self.is_answer or (bool(self.before) and prompts.points_at_something(self.prompt))

    @cached_property
    def is_statement(self) -> bool:
        """The user's own words, and neither a question nor a mere "go on"."""
        is_other = prompts.is_question(self.prompt) or prompts.is_pasted_output(self.prompt)
        return not is_other and not self.says_nothing

    @property
    def stands_alone(self) -> bool:
        """Whether the prompt could be the whole description of a task."""
        leans_on_more = self.is_answer or prompts.is_short(self.prompt)
        return not leans_on_more and not prompts.is_pasted_output(self.prompt)

    @property
    def is_slip(self) -> bool:
        """A mistyped slash command, which the user stopped before anything came of it."""
        is_command = self.prompt.startswith("/") and len(self.prompt.split()) == 1
        return is_command and not (self.is_finished or self.tool_calls or self.messages)
