import json
import os
import sys
from pathlib import Path

import pytest

from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.errors import ConflictError, UserError
from ai_memory_hooks.install import connect
from ai_memory_hooks.install.choices import Choices, Form, default_form
from tests.support.homes import install, put, snapshot, uninstall

MINE = {"type": "command", "command": "echo mine"}
RUST_HOOK = {
    "type": "command",
    "command": "/usr/bin/ai-memory --data-dir /d hook --event stop --agent claude-code "
    "--server-url http://127.0.0.1:49374",
}
RUST_SERVER = {"command": "/usr/bin/ai-memory", "args": ["mcp-bridge", "--server-url", "http://x"]}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")


@pytest.fixture
def settings(sandbox):
    return put(sandbox.home / ".claude/settings.json", {"hooks": {"Stop": [{"hooks": [MINE]}]}})


def stop_hooks(path):
    groups = json.loads(path.read_text("utf-8"))["hooks"]["Stop"]
    return [handler for group in groups for handler in group["hooks"]]


def standing(sandbox, agent_id):
    return next(c for c in connect.connections(sandbox.folder.root) if c.agent.id == agent_id)


def test_a_plan_shows_a_diff_and_writes_nothing(sandbox, settings):
    before = snapshot(sandbox.root)
    plan = connect.plan_connect([find_agent("claude")], sandbox.folder.root)
    assert f"--- {settings}" in plan.diff()
    assert "--agent claude-code --event session-start" in plan.diff()
    assert snapshot(sandbox.root) == before


def test_detected_and_connected(sandbox, settings):
    assert [c.agent.id for c in connect.connections(sandbox.folder.root) if c.detected] == [
        "claude-code"
    ]
    assert not standing(sandbox, "claude-code").connected
    install(sandbox, "claude-code")
    assert standing(sandbox, "claude-code").connected
    assert settings in standing(sandbox, "claude-code").files


def test_ours_come_after_other_hooks_and_the_old_file_is_backed_up(sandbox, settings):
    before = settings.read_bytes()
    install(sandbox, "claude-code")
    assert stop_hooks(settings)[0] == MINE
    assert [path.read_bytes() for path in (sandbox.folder.root / "agents/backups").iterdir()] == [
        before
    ]


def test_edits_made_since_survive_an_uninstall(sandbox, settings):
    install(sandbox, "claude-code")
    edited = json.loads(settings.read_text("utf-8")) | {"model": "opus"}
    edited["hooks"]["Stop"][1]["hooks"].append({"command": "echo later"})
    put(settings, "// a comment\n" + json.dumps(edited, indent=4))
    uninstall(sandbox, "claude-code")
    stop = [{"hooks": [MINE]}, {"hooks": [{"command": "echo later"}]}]
    expected = json.dumps({"hooks": {"Stop": stop}, "model": "opus"}, indent=4)
    assert settings.read_text("utf-8") == "// a comment\n" + expected


def test_uninstall_needs_no_receipts(sandbox, settings):
    before = settings.read_bytes()
    install(sandbox, "claude-code")
    (sandbox.folder.root / "agents/receipts.json").unlink()
    uninstall(sandbox, "claude-code")
    assert settings.read_bytes() == before


def test_a_moved_interpreter_is_updated_in_place(sandbox, settings, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/gone/python")
        install(sandbox, "claude-code")
    edited = json.loads(settings.read_text("utf-8"))
    edited["hooks"]["Stop"].append({"hooks": [MINE]})
    put(settings, edited)
    install(sandbox, "claude-code")
    assert [handler == MINE for handler in stop_hooks(settings)] == [True, False, True]
    assert "gone" not in settings.read_text("utf-8") + (sandbox.home / ".claude.json").read_text()


def test_the_command_that_codex_trusts_does_not_change(sandbox, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/env/bin/python")
    monkeypatch.setattr("ai_memory_hooks.install.launcher.PACKAGE_FOLDER", Path("/env/lib/pkg"))
    install(sandbox, "codex")
    command = (
        "/env/bin/python -I -S -c 'import sys;sys.path.append(sys.argv[1]);"
        "from ai_memory_hooks.hook import main;sys.exit(main(sys.argv[2:]))' "
        f"/env/lib --agent codex --event stop --data-dir {sandbox.folder.root}"
    )
    assert stop_hooks(sandbox.home / ".codex/hooks.json") == [
        {"type": "command", "command": command}
    ]


def test_an_app_bundle_runs_its_own_command(sandbox, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "/opt/AI Memory/ai-memory-app")
    install(sandbox, "codex")
    [handler] = stop_hooks(sandbox.home / ".codex/hooks.json")
    assert handler["command"].startswith("'/opt/AI Memory/ai-memory' hook --agent codex ")
    uninstall(sandbox, "codex")
    assert snapshot(sandbox.home) == {}


@posix_only
def test_a_symlink_and_its_permissions_are_kept(sandbox):
    real = put(sandbox.home / "dotfiles/claude.json", "{}\n")
    real.chmod(0o664)
    link = sandbox.home / ".claude/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    install(sandbox, "claude-code")
    assert link.is_symlink() and stop_hooks(real) and real.stat().st_mode & 0o777 == 0o664
    uninstall(sandbox, "claude-code")
    assert link.is_symlink() and real.read_text() == "{}\n"


@pytest.mark.parametrize("fault", ["line 2", "read-only"])
def test_a_file_that_cannot_be_edited_is_left_and_the_rest_goes_on(sandbox, settings, fault):
    put(settings, "{\n  oops\n}") if fault == "line 2" else settings.chmod(0o444)
    before = settings.read_bytes()
    plan = connect.plan_connect(map(find_agent, ["claude", "codex"]), sandbox.folder.root)
    connect.apply(plan)
    [problem] = plan.problems
    assert str(settings) in problem.problem and fault in problem.problem
    assert settings.read_bytes() == before
    assert standing(sandbox, "codex").connected


def test_a_file_that_changed_after_the_plan_is_not_overwritten(sandbox, settings):
    plan = connect.plan_connect([find_agent("claude")], sandbox.folder.root)
    put(settings, {"model": "opus"})
    before = snapshot(sandbox.home)
    with pytest.raises(ConflictError):
        connect.apply(plan)
    assert snapshot(sandbox.home) == before


def test_a_failed_write_leaves_the_old_file(sandbox, settings, monkeypatch):
    before, replace = snapshot(sandbox.home), os.replace

    def full_disk(source, target):
        if target == str(settings):
            raise OSError(28, "No space left on device", str(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", full_disk)
    with pytest.raises(UserError, match="No space left"):
        install(sandbox, "claude-code")
    assert snapshot(sandbox.home) == before


def test_the_rust_tools_entries_are_replaced_only_with_consent(sandbox, settings):
    hooks = {"Stop": [{"hooks": [RUST_HOOK, MINE]}], "PreToolUse": [{"hooks": [RUST_HOOK]}]}
    put(settings, {"hooks": hooks})
    servers = put(sandbox.home / ".claude.json", {"mcpServers": {"ai-memory": RUST_SERVER}})
    plugin = put(sandbox.home / ".pi/agent/extensions/ai-memory-pi.ts", "// theirs")
    before = snapshot(sandbox.home)

    assert install(sandbox, "claude", "pi").rust_files == [settings, servers, plugin]
    uninstall(sandbox, "claude", "pi")
    assert snapshot(sandbox.home) == before

    install(sandbox, "claude", "pi", replace_rust=True)
    assert "/usr/bin/ai-memory" not in settings.read_text("utf-8") + servers.read_text("utf-8")
    assert stop_hooks(settings)[0] == MINE
    assert not plugin.exists()


def test_a_shared_skill_stays_until_its_last_agent_goes(sandbox):
    skill = sandbox.home / ".agents/skills/ai-memory/SKILL.md"
    install(sandbox, "codex", "gemini")
    uninstall(sandbox, "codex")
    assert "memory_query" in skill.read_text("utf-8")
    uninstall(sandbox, "gemini")
    assert snapshot(sandbox.home) == {}


def test_a_folder_named_by_a_variable_is_found_again_without_it(sandbox, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(sandbox.home / "work"))
    monkeypatch.setenv("CODEX_HOME", "  ")
    install(sandbox, "claude", "codex")
    assert {"work/settings.json", "work/.claude.json", ".codex/hooks.json"} <= {
        *snapshot(sandbox.home)
    }
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    uninstall(sandbox, "claude", "codex")
    assert snapshot(sandbox.home) == {}


def test_choices_outlive_a_later_setup(sandbox, settings):
    install(sandbox, "claude", choices=Choices(capture_prompts=False))
    assert "--no-capture-prompts" in settings.read_text("utf-8")
    assert install(sandbox, "claude").changes == []


def test_switching_forms_replaces_the_hooks_and_drops_the_script(sandbox, settings):
    for form in Form:
        plan = install(sandbox, "claude", choices=Choices(form=form))
        assert len(stop_hooks(settings)) == 2
        assert any("whole to the server" in note for note in plan.notes) == form.is_script
        assert len(list(sandbox.folder.root.glob("hooks/*"))) == form.is_script
    install(sandbox, "claude", choices=Choices(form=Form.POSIX_NATIVE))
    assert not list(sandbox.folder.root.glob("hooks/*"))


@pytest.mark.parametrize(
    ("name", "form"), [("UNIX", Form.POSIX), (" Windows-Bash ", Form.WINDOWS_BASH)]
)
def test_form_names(monkeypatch, name, form):
    monkeypatch.setenv("AI_MEMORY_HOOK_PLATFORM", name)
    assert default_form() is form


def test_an_unknown_form_is_refused(sandbox, monkeypatch):
    monkeypatch.setenv("AI_MEMORY_HOOK_PLATFORM", "dos")
    with pytest.raises(UserError, match="posix-native, windows-native"):
        install(sandbox, "claude")


@posix_only
def test_mixing_wsl_and_windows_draws_a_warning(sandbox, monkeypatch):
    monkeypatch.setenv("WSL_DISTRO_NAME", "Ubuntu")
    claude = [find_agent("claude")]
    assert not connect.plan_connect(claude, sandbox.folder.root).notes
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "/mnt/c/Users/dev/.claude")
    assert "This is WSL" in connect.plan_connect(claude, sandbox.folder.root).notes[0]


def test_a_remote_entry_names_the_tokens_variable_and_can_be_switched_back(sandbox):
    remote = Choices(server_url="https://memory.example.invalid")
    install(sandbox, "codex", kinds=("mcp",), choices=remote)
    config = sandbox.home / ".codex/config.toml"
    assert 'url = "https://memory.example.invalid/mcp"' in config.read_text()
    assert 'bearer_token_env_var = "AI_MEMORY_AUTH_TOKEN"' in config.read_text()
    install(sandbox, "codex", kinds=("mcp",), choices=Choices())
    assert "example.invalid" not in config.read_text()


def test_droids_hooks_in_its_settings_are_not_switched_off(sandbox):
    put(sandbox.home / ".factory/settings.json", {"hooks": {"Stop": [{"hooks": [MINE]}]}})
    plan = connect.plan_connect([find_agent("droid")], sandbox.folder.root)
    assert "would switch off" in plan.problems[0].problem
    assert "hooks.json" not in plan.diff()


def test_muse_keeps_the_spelling_that_its_file_uses(sandbox):
    path = put(sandbox.home / ".config/muse/settings.json", {"mcp_servers": {"a": {}}})
    install(sandbox, "muse")
    written = json.loads(path.read_text("utf-8"))
    assert "mcpServers" not in written and "ai-memory" in written["mcp_servers"]
    assert written["schema_version"] == 1


def test_a_throw_away_environment_draws_a_warning(sandbox, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/home/dev/.cache/uv/archive-v0/x/bin/python")
    assert "uvx" in install(sandbox, "claude").notes[0]


def test_another_server_of_the_chosen_name_is_never_replaced(sandbox):
    put(sandbox.home / ".claude.json", {"mcpServers": {"memory": {"command": "theirs"}}})
    options = {"kinds": ("mcp",), "choices": Choices(server_name="memory"), "replace_rust": True}
    plan = connect.plan_connect([find_agent("claude")], sandbox.folder.root, **options)
    assert plan.changes == [] and "already has a server" in plan.problems[0].problem


def test_repair_goes_past_a_file_that_it_cannot_read(sandbox, settings, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/gone/python")
        install(sandbox, "codex", kinds=("hooks",))
    put(settings, "{ oops")
    plan = connect.plan_repair(map(find_agent, ["claude", "codex"]), sandbox.folder.root)
    assert [change.path.name for change in plan.changes] == ["hooks.json"]
