"""Keeps up with one remote server: sends it what waits, and hears of its handoffs."""

import threading
import time

from ai_memory.common.json_object import Json
from ai_memory.common.threads import DelayedJob
from ai_memory.engine import Engine
from ai_memory.projects.routing import Routing
from ai_memory.sessions.session import Session
from ai_memory.team_client.http import ServerHttp
from ai_memory.team_client.outbox import Outbox
from ai_memory.team_client.sender import Sender, pass_seconds
from ai_memory.team_server.audit import ROOT
from ai_memory_hooks.errors import ForbiddenError, UnauthorizedError, UnavailableError, UserError

_FIRST_RETRY_SECONDS = 1.0
_LONGEST_RETRY_SECONDS = 60.0
_HANDOFFS_KEPT = 200


class ServerSync:
    def __init__(self, name: str, engine: Engine, outbox: Outbox, sender: Sender) -> None:
        self.name = name
        self.handoffs: dict[str, Json] = {}
        self._engine, self._outbox, self._sender = engine, outbox, sender
        self._link: ServerHttp | None = None
        self._linking = threading.Lock()
        self._user: str | None = None
        self._is_connected = False
        self._trouble: dict[str, UserError] = {}
        self._retry_seconds = _FIRST_RETRY_SECONDS
        self._closed = threading.Event()
        self._job = DelayedJob(f"send-{name}", self._send_in_background)

    def start(self) -> None:
        self._job.start()
        threading.Thread(target=self._listen, name=f"listen-{self.name}", daemon=True).start()
        self.send_soon()

    def close(self) -> None:
        self._closed.set()
        self._job.stop()

    def link(self) -> ServerHttp:
        with self._linking:
            if not self._link:
                servers = Routing(self._engine.folder)
                server = servers.get(self.name)
                self._link = ServerHttp(server, servers.token(server))
            return self._link

    def send_soon(self) -> None:
        if "sending" not in self._trouble:  # Else a retry is due already, after its pause.
            self._job.run_within(0.05)

    def send(self, seconds: float, *, worktree: str | None = None) -> None:
        """Oldest first, so that handoffs open in order. One refused project stops no other."""
        deadline, refusal = time.monotonic() + seconds, None
        for session in reversed(self._waiting()):
            if self._closed.is_set() or worktree not in (None, session.worktree):
                continue
            try:
                self._sender.send(self.link(), session, deadline)
            except (UnavailableError, UnauthorizedError):
                raise
            except UserError as error:
                refusal = error
        if refusal:
            raise refusal

    def state(self) -> Json:
        trouble = next(iter(self._trouble.values()), None)
        return {
            "name": self.name,
            "user": self._user,
            "connected": self._is_connected,
            "backlog": sum(map(self._outbox.backlog, self._waiting())),
            "problem": trouble and trouble.problem,
            "remedy": trouble and trouble.remedy,
        }

    def _waiting(self) -> list[Session]:
        sessions = self._engine.recording.sessions()
        return [s for s in sessions if s.server == self.name and self._outbox.is_behind(s)]

    def _send_in_background(self) -> None:
        try:
            self.send(pass_seconds())
            self._trouble.pop("sending", None)
            self._retry_seconds = _FIRST_RETRY_SECONDS
        except UserError as error:
            self._trouble["sending"] = error
            self._retry_seconds = min(self._retry_seconds * 2, _LONGEST_RETRY_SECONDS)
        if "sending" in self._trouble or self._waiting():
            self._job.run_within(self._retry_seconds if self._trouble else _LONGEST_RETRY_SECONDS)
        self._announce()

    def _listen(self) -> None:
        pause = _FIRST_RETRY_SECONDS
        while not self._closed.is_set():
            try:
                for message in self.link().events():
                    if self._closed.is_set():
                        return
                    pause = _FIRST_RETRY_SECONDS
                    self._hear(message)
            except UserError as error:
                self._trouble["listening"] = error
                if isinstance(error, UnauthorizedError | ForbiddenError):
                    self.handoffs = {}
            self._is_connected = False
            self._announce()
            self._closed.wait(pause)
            pause = min(pause * 2, _LONGEST_RETRY_SECONDS)

    def _hear(self, message: Json) -> None:
        if message["topic"] == "hello":
            self._user = self.link().call("GET", "/api/team/me")["user"]
            listing = self.link().call("GET", f"/api/handoffs?all=true&limit={_HANDOFFS_KEPT}")
            self.handoffs = {view["id"]: self.localised(view) for view in listing["handoffs"]}
            self._is_connected = True
            self._trouble.pop("listening", None)
            self._job.run_within(0)
            self._announce()
        elif message["topic"] == "handoff":
            topic, change = message.pop("topic"), message.pop("change")
            view = self.localised(message)
            self.handoffs = self.handoffs | {view["id"]: view}
            self._engine.broadcast.publish(topic, change=change, **view)

    def localised(self, view: Json) -> Json:
        """A remote handoff with this machine's checkout of its project, if there is one."""
        theirs = view["worktree"]
        own = (s for s in self._engine.recording.sessions() if s.server == self.name)
        same = [
            s
            for s in own
            if (s.project.workspace, s.project.name) == (view["workspace"], view["project"])
        ]
        exact = [s for s in same if self._sender.checkout(s).stand_in == theirs]
        here = next((session.worktree for session in exact or same), "")
        moved: Json = {"worktree": here, "server": self.name, "page": None}
        moved["is_from_teammate"] = (view["user"] or ROOT) != self._user
        if view["claimed_by"] == self._user and not view["claimed_by_session"]:
            moved["claimed_by"] = "user"
        if "files" not in view:
            return view | moved
        files = [file.replace(theirs, here, 1) for file in view["files"] if here]
        places = [
            at | {"file": at["file"].replace(theirs, here, 1)} for at in view["locations"] if here
        ]
        return view | moved | {"files": files, "locations": places, "session_page": None}

    def _announce(self) -> None:
        if self._engine.broadcast.has_listeners and not self._closed.is_set():
            self._engine.broadcast.publish("server", **self.state())
