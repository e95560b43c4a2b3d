"""Turns a whole transcript into the records that hooks would have made."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ai_memory.sessions.records import Record, without_users_words
from ai_memory.transcripts.admitting import ID_PREFIX, Admission
from ai_memory.transcripts.formats import FORMATS
from ai_memory.transcripts.transcript import MISSHAPEN, PassedOver, Step, Transcript
from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.agents.profile import Moment
from ai_memory_hooks.capture.policy import DROP
from ai_memory_hooks.capture.typed_by_user import PRIVATE_MARK
from ai_memory_hooks.install.receipts import Receipts


def replay(transcript: Transcript, data_dir: Path, passed_over: PassedOver) -> Iterator[Record]:
    agent = find_agent(transcript.agent)
    sites = Receipts.load(data_dir).sites
    keeps_prompts = all(own.capture_prompts for s, own in sites.items() if s.agent == agent.id)
    admission = Admission(agent, transcript.session_id, transcript.cwd, data_dir)
    policy = admission.policy_in(transcript.cwd)
    if policy.gate().outcome == DROP:
        return
    has_gap = False
    for name, step in _with_turns(_named(FORMATS[agent.id]().steps(transcript, passed_over))):
        try:
            record = admission.record(step, ID_PREFIX + name)
        except MISSHAPEN:
            passed_over.unreadable += 1
            continue
        if policy.was_refused_at(step.at) or (record and PRIVATE_MARK in record.text):
            has_gap = True
        if not record or (record.moment == Moment.PROMPT and not record.text):
            continue
        if has_gap and record.moment == Moment.COMPACTED:
            continue  # A summary retells what was left out.
        yield record if keeps_prompts else without_users_words(record)


def _named(steps: Iterable[Step]) -> Iterator[tuple[str, Step]]:
    """By number, so that a step has the same name when the transcript has grown."""
    counted = uncounted = 0
    for step in steps:
        if step.is_counted:
            yield str(counted), step
            counted += 1
        else:
            yield f"extra-{uncounted}", step
            uncounted += 1


def _with_turns(steps: Iterable[tuple[str, Step]]) -> Iterator[tuple[str, Step]]:
    """A transcript does not say which message ended a turn. It is the last before a prompt."""
    held: tuple[str, Step] | None = None
    for name, step in steps:
        is_message = step.moment == Moment.STOP
        if step.moment in (Moment.STOP, Moment.PROMPT):
            if not step.fields["reply" if is_message else "prompt"]:
                continue
        elif step.moment == Moment.COMPACTED or "plan" in step.fields:
            yield name, step  # Neither says that the turn went on.
            continue
        if held and step.moment == Moment.PROMPT:
            yield held
        elif held:
            yield held[0], replace(held[1], moment=Moment.SAID)
        held = (name, step) if is_message else None
        if not is_message:
            yield name, step
    if held:
        yield held
