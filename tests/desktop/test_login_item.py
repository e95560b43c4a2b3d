import plistlib
import subprocess
import sys

from ai_memory_hooks.install import login_item
from tests.desktop.programs import AWKWARD, Programs
from tests.support.tools import need


def test_it_is_off_until_asked_for_and_leaves_nothing(sandbox):
    assert not login_item.is_enabled()
    login_item.disable()
    login_item.enable(sandbox.folder.root)
    assert login_item.is_enabled()
    login_item.disable()
    assert not [path for path in sandbox.home.rglob("*") if path.is_file()]


def test_turning_it_off_in_the_desktops_settings_counts(sandbox):
    login_item.enable(sandbox.folder.root)
    (entry,) = sandbox.home.glob(".config/autostart/*.desktop")
    entry.write_text(entry.read_text() + "Hidden=true\n")
    assert not login_item.is_enabled()


def test_glib_starts_the_entry_with_its_arguments_intact(sandbox):
    need("desktop")
    programs = Programs(sandbox.root / "a b 项目")
    started = programs.add("app")
    arguments = ["--data-dir", f'/{AWKWARD}/"q" `x` \\ %f']
    entry = sandbox.root / "app.desktop"
    entry.write_bytes(login_item.desktop_entry([str(programs.folder / "app"), *arguments]))
    subprocess.run(["gio", "launch", entry], check=True)
    assert started()["arguments"] == arguments


def test_a_mac_gets_a_launch_agent(sandbox, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    login_item.enable(f"/{AWKWARD}")
    (file,) = sandbox.home.glob("Library/LaunchAgents/*.plist")
    agent = plistlib.loads(file.read_bytes())
    assert (agent["Label"], agent["RunAtLoad"]) == (file.stem, True)
    assert agent["ProgramArguments"][-3:] == ["--background", "--data-dir", f"/{AWKWARD}"]
    assert "KeepAlive" not in agent, "Quit must stay quit"
