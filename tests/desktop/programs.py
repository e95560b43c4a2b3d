"""Stand-ins for editors, terminals and agents, which note how they were started."""

import json
import sys

from tests.support.sandbox import wait_for

AWKWARD = "it's $(a b) & 100% #1+ 缓存"

_RECORDER = """#!{python} -IS
import json, os, sys
with open(sys.argv[0] + ".part", "w") as file:
    json.dump({{"arguments": sys.argv[1:], "cwd": os.getcwd()}}, file)
os.rename(sys.argv[0] + ".part", sys.argv[0] + ".call")
"""


class Programs:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)

    def add(self, name):
        """Return a function that waits for the program's next start."""
        self._write(name, _RECORDER.format(python=sys.executable))

        def next_call():
            note = self.folder / f"{name}.call"
            wait_for(note.exists)
            call = json.loads(note.read_text())
            note.unlink()
            return call

        return next_call

    def add_script(self, name, script):
        self._write(name, f"#!/bin/sh\n{script}\n")

    def _write(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)
