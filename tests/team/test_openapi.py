"""Schemathesis against our own OpenAPI spec: whatever is sent, the answer is never a 500."""

import json
import subprocess

import pytest

from ai_memory.client import Client
from tests.support.agents import HookPlayer
from tests.support.sandbox import BIN, OUTER_ENV

# A stream never ends, and these stop the server, reach other machines or take paths on this one.
LEFT_OUT = "/api/(events|stop|upgrade|servers|semantic|dream|backup|import|bootstrap/|.*settle)"


@pytest.mark.parametrize("caller", ["owner", "member"])
def test_no_request_gives_a_500(sandbox, caller):
    # Generated text must name no folder outside the sandbox, so `cwd` is always this one.
    repo = sandbox.repo()
    url = sandbox.serve(env={"AI_MEMORY_REQUESTS_PER_SECOND": "100000"})["url"]
    HookPlayer(sandbox, repo).work().end()
    token = sandbox.cli("token").stdout.strip()
    spec = sandbox.root / "openapi.json"
    spec.write_text(json.dumps(Client(sandbox.folder.root).get("/openapi.json")))
    if caller == "member":
        token = sandbox.json("user", "add", "ann")["key"]
    (sandbox.root / "schemathesis.toml").write_text(
        f"[parameters]\ncwd = {json.dumps(str(repo))}\n"
    )
    examples = OUTER_ENV.get("AI_MEMORY_FUZZ_EXAMPLES", "2")
    options = f"--checks=not_a_server_error --seed=1 --phases=fuzzing --max-examples={examples}"
    done = subprocess.run(
        [
            *(BIN / "schemathesis", "run", spec, f"--url={url}", *options.split()),
            *(f"--header=Authorization: Bearer {token}", f"--exclude-path-regex={LEFT_OUT}"),
            *("--suppress-health-check=all", "--generation-database=none"),
        ],
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout[-6000:] + sandbox.folder.log.read_text()[-6000:]
    assert "in a request" not in sandbox.folder.log.read_text()
