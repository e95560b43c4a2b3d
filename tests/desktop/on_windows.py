"""Runs under Windows Python, beside the real app: checks what only Windows can show."""

import json
import os
import subprocess
import sys
import winreg

import keyring

from ai_memory_hooks.install import login_item

data_dir = os.environ["AI_MEMORY_DATA_DIR"]
login_item.enable(data_dir)
run_key = winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Software\Microsoft\Windows\CurrentVersion\Run")
command = winreg.QueryValueEx(run_key, "ai-memory-desktop")[0]
was_enabled = login_item.is_enabled()
login_item.disable()

status = subprocess.run(command, stdin=subprocess.DEVNULL).returncode
report = {
    "command": command,
    "status": status,
    "enabled": [was_enabled, login_item.is_enabled()],
    "backend": type(keyring.get_keyring()).__name__,
    "token": keyring.get_password("ai-memory-desktop", data_dir),
}
keyring.delete_password("ai-memory-desktop", data_dir)
json.dump(report, sys.stdout)
