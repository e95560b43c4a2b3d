"""What one machine's server sends another."""

from typing import Annotated

from pydantic import BaseModel, Field

from ai_memory.project import Project
from ai_memory.sessions import events

MAX_BATCH_EVENTS = 500
# A remote stream says something this often, so silence for longer means that the line is dead.
HEARTBEAT_SECONDS = 60
# Tells the server which checkout a relayed request is about, as a `RemoteCheckout` in JSON.
CHECKOUT_HEADER = "x-ai-memory-checkout"

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,120}$")]
Text = Annotated[str, Field(max_length=4096)]
# What a machine observed. Handoffs and pages are for the receiving server to decide.
Forwarded = events.Observed | events.Died | events.GitState | events.Confirmed


class RemoteCheckout(BaseModel):
    machine: Name
    worktree: Text
    project: Project
    origin: Text = ""

    @property
    def stand_in(self) -> str:
        """A path for it that is absolute on any system, and that no other machine has."""
        return f"/machines/{self.machine}/{self.worktree.replace(chr(92), '/').lstrip('/')}"


class SessionName(BaseModel):
    checkout: RemoteCheckout
    key: Name


class Batch(SessionName):
    agent: Name
    session_id: Text
    started_at: events.Timestamp
    leaves_handoffs: bool = True
    events: Annotated[
        list[Annotated[Forwarded, Field(discriminator="kind")]], Field(max_length=MAX_BATCH_EVENTS)
    ]


class GreetingRequest(SessionName):
    git: events.GitState | None = None
    may_claim: bool = True
