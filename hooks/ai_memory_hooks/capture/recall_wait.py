"""Gives the server a moment to leave a notice about the prompt or failure that was just spooled."""

import os
import time

from ai_memory_hooks.locations import ADDRESS_FILE, run_file

_MOST_SECONDS = 0.2
_POLL_SECONDS = 0.002


def wait_for_recall(data_dir: str, record_file: str) -> None:
    """The server leaves its notice before it removes the record, so nothing needs to be asked."""
    if not os.path.exists(run_file(data_dir, ADDRESS_FILE)):
        from ai_memory_hooks.program import start_server

        start_server(data_dir)  # Too late for this hook, but the next one prints the notice.
        return
    deadline = time.monotonic() + _MOST_SECONDS - 2 * _POLL_SECONDS
    while time.monotonic() < deadline and os.path.exists(record_file):
        time.sleep(_POLL_SECONDS)
