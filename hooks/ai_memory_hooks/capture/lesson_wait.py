"""Gives the server a moment to leave a lesson about the failure that a hook just spooled."""

import os
import time

from ai_memory_hooks.capture.spool import Spool, new_id
from ai_memory_hooks.locations import ADDRESS_FILE

# The server makes this file once there is a lesson that could be told.
HAS_LESSONS = "has-lessons"
_MOST_SECONDS = 0.2
_POLL_SECONDS = 0.003


def wait_for_lesson(data_dir: str) -> None:
    """The server leaves its notice before it removes the record, so nothing needs to be asked."""
    spool = Spool(data_dir)
    if not os.path.exists(spool.run_file(HAS_LESSONS)):
        return
    if not os.path.exists(spool.run_file(ADDRESS_FILE)):
        from ai_memory_hooks.program import start_server

        start_server(data_dir)  # Too late for this hook, but the next one prints the lesson.
        return
    later, deadline = new_id(), time.monotonic() + _MOST_SECONDS - _POLL_SECONDS
    while time.monotonic() < deadline and any("0" <= n < later for n in os.listdir(spool.folder)):
        time.sleep(_POLL_SECONDS)
