import json
import shlex
import subprocess
import sys

import pytest

_NAME_AND_CHECK = (
    "import json;from ai_memory_hooks.capture.process import agent_process, inspect;"
    "pid, birth = agent_process();print(json.dumps([birth, inspect(pid)[2]]))"
)


@pytest.mark.parametrize("shells", [0, 1, 4, 6])
def test_a_hook_behind_many_shells_names_a_process_that_is_alive(shells):
    command = shlex.join([sys.executable, "-c", _NAME_AND_CHECK])
    for _ in range(shells):
        # The pause gives each shell a start time of its own.
        command = shlex.join(["sh", "-c", f"sleep 0.02; {command}; true"])
    noted, found = json.loads(subprocess.check_output(shlex.split(command)))
    assert noted == found
