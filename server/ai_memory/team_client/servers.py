"""All of this machine's remote servers. With none, it starts nothing and imports no HTTP client."""

import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

from ai_memory.common.json_object import Json
from ai_memory.engine import Engine
from ai_memory.projects.routing import Routing
from ai_memory.recording.claiming import Greeting
from ai_memory.sessions import events
from ai_memory.sessions.git_state import read_git_state
from ai_memory.sessions.session import Session
from ai_memory.team_client.outbox import Outbox
from ai_memory.team_client.protocol import GreetingRequest
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.capture.spool import Spool
from ai_memory_hooks.errors import UnavailableError, UserError

if TYPE_CHECKING:
    from ai_memory.team_client.sender import Sender
    from ai_memory.team_client.sync import ServerSync

_MID_TURN = (events.Command, events.Edit, events.ToolUse, events.Plan, events.Said)
# The hook must hear that we gave up before it gives up itself.
_SHARE_OF_BUDGET = 0.8


class TeamServers:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._servers = Routing(engine.folder)
        self._lines: dict[str, ServerSync] = {}
        self._lock = threading.Lock()
        self._is_closed = False
        self._workers = ThreadPoolExecutor(thread_name_prefix="remote")
        engine.recording.on_event(self._note)

    @cached_property
    def outbox(self) -> Outbox:
        return Outbox(self._engine.folder)

    def start(self) -> None:
        self._workers.submit(self.reload)

    def close(self) -> None:
        self._is_closed = True
        self._workers.shutdown(wait=False, cancel_futures=True)
        for line in list(self._lines.values()):
            line.close()

    def reload(self) -> None:
        """Connect afresh, as the servers and their keys now stand."""
        with self._lock:
            old, self._lines = self._lines, {}
        for line in old.values():
            line.close()
        self.lines()

    def lines(self) -> list["ServerSync"]:
        """One for each known server, and for each unknown one that events wait for."""
        routed = [s for s in self._engine.recording.sessions() if s.server]
        names = {session.server for session in routed if self.outbox.is_behind(session)}
        return [self.line(name) for name in sorted(names | {s.name for s in self._servers.all()})]

    def line(self, name: str) -> "ServerSync":
        from ai_memory.team_client.sync import ServerSync

        with self._lock:
            if name not in self._lines:
                self._lines[name] = ServerSync(name, self._engine, self.outbox, self._sender)
                if not self._is_closed:
                    self._lines[name].start()
            return self._lines[name]

    def states(self) -> list[Json]:
        known = {server.name: vars(server) for server in self._servers.all()}
        return [known.get(line.name, {"url": None}) | line.state() for line in self.lines()]

    def handoffs(self) -> list[Json]:
        """As last heard, so that a list never waits for the network."""
        return [view for line in list(self._lines.values()) for view in line.handoffs.values()]

    def drain(self) -> None:
        from ai_memory.team_client.sender import pass_seconds

        for line in self.lines():
            line.send(pass_seconds())

    def greet(self, session: Session, seconds: float) -> Greeting:
        """A claim whose answer comes too late is given again at the first prompt, or lapses."""
        seconds *= _SHARE_OF_BUDGET
        try:
            greeting = self._workers.submit(self._ask, session, seconds).result(seconds)
        except TimeoutError:
            raise UnavailableError(
                f"The server {session.server} is slow.", remedy="The first prompt asks again."
            ) from None
        return self._engine.recording.brief(session, greeting)

    def _ask(self, session: Session, seconds: float) -> Greeting:
        line, deadline = self.line(session.server), time.monotonic() + seconds
        # Earlier work here may not have arrived yet. A long backlog must not crowd out this start.
        with contextlib.suppress(UserError):
            line.send(seconds / 2, worktree=session.worktree)
        self._sender.send(line.link(), session, deadline)
        policy = Policy(session.worktree, str(self._engine.folder.root))
        git = read_git_state(policy, (), self._engine.clock())
        arrival = GreetingRequest(
            checkout=self._sender.checkout(session),
            key=session.key,
            git=git,
            may_claim=not self._engine.recording.offers(session),
        )
        content = arrival.model_dump_json().encode()
        answer = line.link().call("POST", "/api/team/greet", content, timeout=seconds)
        return Greeting(answer["text"], answer["claimed"])

    @cached_property
    def _sender(self) -> "Sender":
        from ai_memory.team_client.sender import Sender

        engine = self._engine
        return Sender(
            engine.recording, engine.projects, self.outbox, Spool(str(engine.folder.root))
        )

    def _note(self, session: Session, event: events.Event) -> None:
        if session.server and not self._is_closed:
            from ai_memory.team_client.sender import threshold

            if not isinstance(event, _MID_TURN) or self.outbox.backlog(session) >= threshold():
                self.line(session.server).send_soon()
