"""Asks the server what a starting session should be told."""

import os

from ai_memory_hooks import quick_json
from ai_memory_hooks.connection import Connection
from ai_memory_hooks.errors import UnavailableError

_DEFAULT_SECONDS = 3
_MAX_MINUTES = 60


def wait_budget(variable: str, default: int = _DEFAULT_SECONDS) -> int:
    """Seconds to wait: the variable's whole, positive minutes, up to an hour; else the default."""
    minutes = os.environ.get(variable, "").strip()
    is_valid = minutes.isascii() and minutes.isdigit() and int(minutes) > 0
    return min(int(minutes), _MAX_MINUTES) * 60 if is_valid else default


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
