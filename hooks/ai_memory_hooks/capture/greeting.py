"""Asks the server what a starting session should be told."""

import os
import time

from ai_memory_hooks import locations, quick_json, small_files
from ai_memory_hooks.agents.profile import Agent, Moment
from ai_memory_hooks.connection import Connection
from ai_memory_hooks.errors import UnavailableError

_DEFAULT_SECONDS = 3
_MAX_MINUTES = 60
# After an attempt that kept the agent waiting this long, tool hooks leave the server a rest.
_SLOW_SECONDS = 0.5
_REST_SECONDS = 30


def wait_budget(variable: str, default: int = _DEFAULT_SECONDS) -> int:
    """Seconds to wait: the variable's whole, positive minutes, up to an hour; else the default."""
    minutes = os.environ.get(variable, "").strip()
    is_valid = minutes.isascii() and minutes.isdigit() and int(minutes) > 0
    return min(int(minutes), _MAX_MINUTES) * 60 if is_valid else default


def greeting_if_due(agent: Agent, moment: str, data_dir: str, key: str) -> tuple[str, str | None]:
    """Like `fetch_greeting`, but a greeting that cannot be had stays deferred to a later hook.

    The flag of a deferred greeting is empty until the first attempt. Then it holds the time from
    which tool hooks may ask again.
    """
    flag = locations.run_file(data_dir, locations.UNGREETED, key)
    retry_at = small_files.read(flag)
    is_start = moment == Moment.START
    is_resting = retry_at and 0 < float(retry_at) - time.time() <= _REST_SECONDS
    if is_resting and moment not in (Moment.START, Moment.PROMPT):
        return "", None
    # Of several hooks at once, only one removes the flag.
    if not small_files.remove(flag) and not is_start:
        return "", None
    may_start = is_start or (not retry_at and Moment.START not in agent.reply.moments)
    began = time.monotonic()
    try:
        return fetch_greeting(data_dir, key, may_start=may_start)
    except (UnavailableError, OSError, ValueError):
        # A server that was slow to start may be up at any moment. One that hangs will not.
        hangs = not may_start and time.monotonic() - began > _SLOW_SECONDS
        small_files.write(flag, str(time.time() + _REST_SECONDS if hangs else 0))
        return "", None


def fetch_greeting(data_dir: str, key: str, *, may_start: bool) -> tuple[str, str | None]:
    """The text, and the id of the handoff that was claimed for it."""
    budget = wait_budget("AI_MEMORY_HOOK_START_BUDGET_MINUTES") if may_start else 0
    seconds = wait_budget("AI_MEMORY_HOOK_HANDOFF_TIMEOUT_MINUTES")
    response = Connection(data_dir, start_budget=budget).request(
        "POST",
        "/api/sessions/greet",
        quick_json.dumps({"session": key, "seconds": seconds}).encode(),
        timeout=seconds,
    )
    if response.status != 200:
        raise UnavailableError("The server refused the greeting.", remedy="See its log.")
    answer = quick_json.loads(response.body.decode())
    return answer["text"], answer["claimed"]
