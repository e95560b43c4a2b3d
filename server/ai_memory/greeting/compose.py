"""Greets a starting session: first every claim, then the words, in 9,000 bytes."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from ai_memory.common.text import size
from ai_memory.greeting.handoffs_and_live_work import accounts_of_work, mentions_of_work
from ai_memory.greeting.news_of_others import News
from ai_memory.greeting.pinned_pages import OWNER, PinnedPages, Reader
from ai_memory.greeting.recap import recap
from ai_memory.greeting.request import GreetingRequest, request_for
from ai_memory.handoffs.introduction import BODY_BYTES, MAX_BYTES
from ai_memory.handoffs.settings import HandoffSettings
from ai_memory.recall.recall import Recall
from ai_memory.recording.claiming import Claims
from ai_memory.recording.recording import Recording
from ai_memory.sessions.session import Session
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.live_settings import LiveSettings
from ai_memory.team_client.protocol import Wishes
from ai_memory.team_client.servers import TeamServers
from ai_memory.upkeep.profile.profile import Profile
from ai_memory_hooks.capture.injected import delimit
from ai_memory_hooks.errors import UnavailableError

log = logging.getLogger(__name__)

HOOK_SECONDS = 3.0
# The rest of the hook's time is for the words, and for the way back.
_SHARE_FOR_WAITING = 0.75
# What a handoff may take before the other parts have had their turn.
_CORE_BYTES = 6_500
_SEPARATOR = "\n\n"

# Given the UTF-8 bytes that are left, a part of the greeting or nothing.
_Part = Callable[[int], str]


@dataclass(frozen=True)
class Greeting:
    text: str = ""
    claimed: str | None = None


class Greeter:
    def __init__(
        self,
        folder: DataFolder,
        recording: Recording,
        news: News,
        pinned_pages: PinnedPages,
        recall: Recall,
        profile: Profile,
        team_servers: TeamServers,
    ) -> None:
        self._folder, self._recording, self._news = folder, recording, news
        self._pinned_pages, self._profile, self._team_servers = pinned_pages, profile, team_servers
        self._recall = recall
        self._settings = LiveSettings(folder, HandoffSettings)

    def greet(
        self,
        key: str,
        *,
        may_claim: bool = True,
        seconds: float = HOOK_SECONDS,
        reader: Reader = OWNER,
    ) -> Greeting:
        """For a session whose events came here first. `seconds` is how long its hook waits."""
        deadline = time.monotonic() + seconds * _SHARE_FOR_WAITING
        session = self._recording.find(key, seconds * _SHARE_FOR_WAITING)
        if time.monotonic() >= deadline and self._recording.has_records_waiting(key):
            raise UnavailableError(
                "Earlier work in this checkout is still being read.",
                remedy="The next hook asks again.",
            )
        if not session:
            return Greeting()
        request = request_for(self._folder, session, may_claim=may_claim)
        if session.server:
            return self._ask_team_server(session, request, deadline)
        return self._compose(session, request, reader, deadline)

    def answer(self, request: GreetingRequest, reader: Reader = OWNER) -> Greeting:
        """For a session that another machine routes to this server."""
        if not (session := self._recording.known(request.session)):
            return Greeting()
        deadline = time.monotonic() + HOOK_SECONDS * _SHARE_FOR_WAITING
        return self._compose(session, request, reader, deadline)

    def _compose(
        self, session: Session, request: GreetingRequest, reader: Reader, deadline: float
    ) -> Greeting:
        claims = Claims()
        if request.wants_handoff:
            claims = self._recording.claiming.claim(
                session,
                may_claim=self._may_claim(session, request),
                git_there=request.git,
                deadline=deadline,
            )
        mentions = mentions_of_work(self._recording, claims)
        room = BODY_BYTES - size(mentions) - 3 * len(_SEPARATOR)
        accounts = accounts_of_work(self._recording, session, claims, room)

        parts = [] if session.machine else self._own_past(session, request)
        if request.wants_pinned_pages and session.source != "resume":
            parts.append(partial(self._pinned_pages.brief, session, request, reader))
        if not session.machine:
            parts += self._learned(session, request)
        # The least of a long session's words give way to the project's rules.
        briefings = _fitted(parts, room - min(size(accounts), _CORE_BYTES))
        if size(accounts) > room - size(briefings):
            accounts = accounts_of_work(self._recording, session, claims, room - size(briefings))
        text = _joined(accounts, mentions, briefings)
        claim = claims.selection.claim
        return Greeting(text and delimit(text), claim.id if claim else None)

    def _ask_team_server(
        self, session: Session, request: GreetingRequest, deadline: float
    ) -> Greeting:
        """That server has the handoffs and the pages. What is personal stays on this machine."""
        wishes = Wishes(
            may_claim=self._may_claim(session, request),
            wants_handoff=request.wants_handoff,
            wants_pinned_pages=request.wants_pinned_pages,
            pinned_bytes=request.pinned_bytes,
            rule_files=self._pinned_pages.current_rules.digests_in(session.worktree),
        )
        theirs = Greeting(*self._team_servers.greet(session, wishes, deadline))
        parts = self._own_past(session, request)
        parts += self._learned(session, request)
        if not (own := _fitted(parts, MAX_BYTES - size(delimit(theirs.text)))):
            return theirs
        return replace(theirs, text=f"{theirs.text}\n{delimit(own)}".lstrip())

    def _own_past(self, session: Session, request: GreetingRequest) -> list[_Part]:
        return [
            partial(recap, self._recording, session),
            partial(self._news.since_it_last_worked, session, request),
        ]

    def _learned(self, session: Session, request: GreetingRequest) -> list[_Part]:
        profile = partial(self._profile.brief, session)
        if not request.wants_pinned_pages:
            return [profile]
        return [partial(self._recall.brief, session), profile]

    def _may_claim(self, session: Session, request: GreetingRequest) -> bool:
        return request.may_claim and not self._settings().only_offers(session.project)


def _fitted(parts: list[_Part], room: int) -> str:
    """Each part has the first claim on what those before it leave."""
    texts = []
    for part in parts:
        left = room - len(_SEPARATOR)
        try:
            text = part(left)
        except Exception:
            log.exception("A part of a greeting failed")  # A claimed handoff must still go out.
            continue
        if text and size(text) <= left:
            texts.append(text)
            room = left - size(text)
    return _joined(*texts)


def _joined(*texts: str) -> str:
    return _SEPARATOR.join(filter(None, texts))
