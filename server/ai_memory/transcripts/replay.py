"""Turns a transcript into the records that hooks would have made, by the same policy."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ai_memory.sessions.records import Record
from ai_memory.transcripts.formats import FORMATS
from ai_memory.transcripts.transcript import MISSHAPEN, PassedOver, Step, Transcript
from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.agents.profile import Moment
from ai_memory_hooks.capture.payload import Payload
from ai_memory_hooks.capture.policy import DROP, Policy
from ai_memory_hooks.capture.record import decide, make_record
from ai_memory_hooks.install.receipts import Receipts

# Begins the id of every event that came from a transcript.
ID_PREFIX = "transcript-"


class _StepPayload(Payload):
    def get(self, field: str) -> Any:
        return self.values.get(field)


def replay(transcript: Transcript, data_dir: Path, passed_over: PassedOver) -> Iterator[Record]:
    """An id names a step by its number, so it is the same when the transcript has grown."""
    agent = find_agent(transcript.agent)
    sites = Receipts.load(data_dir).sites
    keeps_prompts = all(own.capture_prompts for s, own in sites.items() if s.agent == agent.id)

    @cache
    def policy_in(cwd: str) -> Policy:
        return Policy(cwd, str(data_dir))

    if policy_in(transcript.cwd).gate().outcome == DROP:
        return
    for number, step in _turns(FORMATS[agent.id]().steps(transcript, passed_over)):
        payload = _StepPayload(agent, step.fields | {"session": transcript.session_id})
        try:
            policy = policy_in(step.fields.get("cwd") or transcript.cwd)
            if (decision := decide(payload, step.moment, policy)).outcome == DROP:
                continue
            values = make_record(payload, step.moment, policy, decision)
            if step.moment == Moment.PROMPT:
                if "text" not in values:  # All of it was text that we had injected.
                    continue
                values["text"] = values["text"] if keeps_prompts else ""
            yield Record.model_validate(values | {"id": f"{ID_PREFIX}{number}", "at": step.at})
        except MISSHAPEN:
            passed_over.unreadable += 1


def _turns(steps: Iterable[Step]) -> Iterator[tuple[int, Step]]:
    """Leave out what a model says between tool calls. Hooks see only how it ends a turn."""
    reply = None
    for number, step in enumerate(steps):
        if step.moment == Moment.STOP:
            reply = (number, step) if step.fields["reply"] else reply
        elif step.moment != Moment.PROMPT or step.fields["prompt"]:
            if reply and step.moment == Moment.PROMPT:
                yield reply
            reply = None
            yield number, step
    if reply:
        yield reply
