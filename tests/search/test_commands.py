"""Search as a user meets it: the CLI, a real server, and sessions that hooks captured."""

import shutil

from ai_memory.search.semantic.semantic import SemanticSettings
from tests.search.conftest import send_session
from tests.support.sandbox import wait_for
from tests.support.tools import need


def capture_session(sandbox, repo):
    command = {"tool_name": "Bash", "tool_input": {"command": "cargo build --no-default-features"}}
    error = "Exit code 101\nerror[E0382]: borrow of moved value: `invoiceTotal`"
    send_session(
        sandbox,
        repo,
        ("UserPromptSubmit", {"prompt": "Fix the rounding of refunds 退款"}),
        ("PostToolUseFailure", {**command, "tool_use_id": "t1", "error": error}),
    )


def test_a_captured_session_is_found_and_is_again_without_the_index(sandbox):
    repo, other = sandbox.repo(), sandbox.repo("blog")
    sandbox.serve()
    capture_session(sandbox, repo)

    def hits(*arguments, cwd=repo):
        return sandbox.json("search", *arguments, cwd=cwd)["hits"]

    (hit,) = hits("E0382", "invoice_total", "--agent", "claude-code", "--since", "2020-01-01")
    assert hit["path"].startswith("sessions/") and "borrow of moved value" in hit["snippet"]
    assert "cargo build" in hits("--no-default-features")[0]["snippet"]
    assert hits("退款", "--global", cwd=other)[0]["project"] == hit["project"]
    assert "Nothing found in default/blog" in sandbox.cli("search", "退款", cwd=other).stdout
    assert "page: holds refunds" in sandbox.cli("search", "refunds", "--explain", cwd=repo).stdout
    refused = sandbox.cli("search", "x", "--since", "soon", cwd=repo, check=False)
    assert refused.returncode and refused.stderr.startswith("since: ")

    before = hits("rounding")
    assert sandbox.json("reindex")["state"] == "ready"
    assert hits("rounding") == before
    sandbox.stop_server()
    shutil.rmtree(sandbox.folder.index)
    sandbox.serve()
    assert hits("rounding") == before != []


def test_semantic_on_and_off(sandbox):
    (model,) = need("model").glob("*/snapshots/*")
    sandbox.folder.prepare()
    page = sandbox.folder.wiki / "default/shop/car.md"
    page.parent.mkdir(parents=True)
    page.write_text("My car engine will not start.")
    SemanticSettings.save(sandbox.folder, model_folder=str(sandbox.root / "missing"))
    sandbox.serve()
    assert "could not be loaded" in sandbox.cli("semantic", "on", check=False).stderr
    SemanticSettings.save(sandbox.folder, model_folder=str(model))
    assert "is on" in sandbox.cli("semantic", "on").stdout
    wait_for(lambda: sandbox.json("semantic", "status")["state"] == "ready")
    assert sandbox.json("search", "automobile", "--project", "shop")["hits"][0]["path"] == "car.md"
    assert sandbox.json("semantic", "off")["state"] == "off"
    # ONNX Runtime's telemetry would have left its device id here.
    assert not list(sandbox.home.rglob("*onnxruntime*"))
