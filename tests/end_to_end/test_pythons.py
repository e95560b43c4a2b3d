"""The oldest and the newest Python that we claim, and one that is too old."""

import json
import os
import subprocess

import pytest

from tests.support.agents import hook_command
from tests.support.hook_events import spooled
from tests.support.tools import CHECKOUT, need

PACKAGES = [str(CHECKOUT / name) for name in ("hooks", "server", "resources")]
PROMPT = "größe 缓存 🙂"
each_python = pytest.mark.parametrize("python", ["python-oldest", "python-newest"])


def run(*command, **options):
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def run_prompt_hook(repo, command):
    return run(*command, input=json.dumps({"cwd": str(repo), "prompt": PROMPT}))


@each_python
def test_the_hook_records_and_imports_nothing_slow(sandbox, repo, python):
    sandbox.cli("capture", "on", repo)
    arguments = hook_command("--agent", "codex", "--event", "user-prompt-submit")[1:]
    done = run_prompt_hook(repo, [need(python), "-X", "importtime", *arguments])
    assert [record["text"] for record in spooled(sandbox)] == [PROMPT]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported.isdisjoint({"re", "json", "typing", "pathlib"})


@each_python
def test_the_demo_works(sandbox, python):
    env = sandbox.env | {"PYTHONPATH": os.pathsep.join(PACKAGES)}
    done = run(need(python), "-m", "ai_memory", "demo", "--json", env=env)
    assert done.returncode == 0, done.stderr
    assert "pytest" in json.loads(done.stdout)["handoff"]


@pytest.mark.parametrize(
    "change",
    [
        "sys.modules['_json'] = None",
        "import json, _json; del _json.make_scanner, _json.encode_basestring_ascii",
        "import json, _json; _json.make_scanner = lambda options: options.one_more_hook",
        "import json, _json; _json.make_scanner = lambda options: lambda text, start: {}",
        "import json, _json; _json.encode_basestring_ascii = lambda text, more: text",
    ],
)
def test_a_change_in_pythons_private_json_loses_no_event(sandbox, repo, change):
    sandbox.cli("capture", "on", repo)
    command = hook_command("--agent", "codex", "--event", "user-prompt-submit")
    start = command.index("-c") + 1
    command[start] = f"import sys\n{change}\n{command[start]}"
    assert run_prompt_hook(repo, command).stderr == ""
    assert [record["text"] for record in spooled(sandbox)] == [PROMPT]


@pytest.fixture
def install_with_old_python(sandbox):
    """With no git on the PATH, an installer that gets past the version stops and asks for git."""
    python = need("python-too-old")
    env = sandbox.env | {"PATH": str(python.parent)}
    return lambda: run(python, CHECKOUT / "build" / "install.py", "--yes", env=env)


def test_an_old_python_says_how_to_get_a_newer_one(sandbox, install_with_old_python):
    done = install_with_old_python()
    assert done.returncode == 1
    assert "this is 3.9" in done.stderr and "python.org/downloads" in done.stderr
    assert not list(sandbox.home.iterdir())


@pytest.mark.parametrize("place", [".local/bin/python3.15", ".pyenv/versions/3.15.1/bin/python"])
def test_an_old_python_hands_over_to_a_newer_one(sandbox, install_with_old_python, place):
    link = sandbox.home / place
    link.parent.mkdir(parents=True)
    link.symlink_to(need("python-newest"))
    (link.parent / "python3.99").write_text("not a program")
    done = install_with_old_python()
    assert f"Using {link}" in done.stdout
    assert "Install git" in done.stderr
