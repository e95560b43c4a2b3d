"""The tray, the keyring and the login item, with Windows Python under Wine.

Wine has no git, so the server cannot start there.
"""

import json
import subprocess

import pytest

from ai_memory.storage.credentials import digest
from tests.desktop.virtual_desktop import TRAY_ICON, virtual_desktop
from tests.support.sandbox import wait_for
from tests.support.tools import CHECKOUT, RIGS, need


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.mark.thorough
def test_the_login_command_starts_a_tray_whose_token_is_in_the_credential_store(sandbox):
    cache = need("wine")
    need("desktop")
    sources = (CHECKOUT / name for name in ("hooks", "server", "desktop", "resources"))
    data = sandbox.folder.root
    with virtual_desktop(sandbox, "xembed") as desktop:
        env = desktop.env | {
            "PYTHONPATH": ";".join(map(windows_path, sources)),
            "AI_MEMORY_DATA_DIR": windows_path(data),
        }
        script = windows_path(CHECKOUT / "tests" / "desktop" / "on_windows.py")
        command = [RIGS / "with-windows", cache, "python", "-P", script]
        windows = subprocess.Popen(
            command, env=env, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL
        )
        desktop.started.append(windows)
        # Other tests take turns with this Wine prefix.
        wait_for(lambda: (data / "token.sha256").exists() or windows.poll() is not None, 240)

        def pause_and_quit():
            desktop.click(*TRAY_ICON, button=3)
            if menus := desktop.popups():
                x, y, width, height = menus[0]
                desktop.click(x + width // 2, y + height - 32)
            return (data / "capture.json").exists()

        wait_for(pause_and_quit)
        report = json.loads(windows.communicate(timeout=60)[0])

    assert report["status"] == 0 and "pythonw.exe" in report["command"]
    assert report["enabled"] == [True, False]
    assert json.loads((data / "capture.json").read_text())["paused"] is True
    assert report["backend"] == "WinVaultKeyring"
    assert digest(report["token"]) == (data / "token.sha256").read_text()
    assert report["token"].encode() not in sandbox.stored_bytes()
    assert "Traceback" not in (data / "logs" / "app.log").read_text()
