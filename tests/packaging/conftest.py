import hashlib
import platform
import shutil
import sys
import tarfile

import pytest

from tests.support.tools import CHECKOUT

NAME = "ai-memory-desktop"
LINUX_ARCHIVE = f"{NAME}-linux-{platform.machine()}.tar.gz"
WINDOWS_ARCHIVE = f"{NAME}-windows-x86_64.zip"


class Release:
    """Archives shaped like the real ones. Their program only notes how it was called."""

    def __init__(self, root):
        self.folder, self._calls, self._bundle = root / "release", root / "calls", root / NAME
        self.folder.mkdir()
        self.address = self.folder.as_uri()
        self.linux, self.windows = self.folder / LINUX_ARCHIVE, self.folder / WINDOWS_ARCHIVE
        self.publish("1.0")

    def publish(self, version, status=0):
        program = f'#!/bin/sh\necho "$*" >>{self._calls}\necho {version}\nexit {status}\n'
        shutil.rmtree(self._bundle, ignore_errors=True)
        for name in (
            *("ai-memory", "ai-memory.exe", "ai-memory-app", f"only-in-{version}"),
            *("completions/bash", "completions/zsh", "completions/fish"),
            "_internal/ai_memory_resources/icons/app.svg",
        ):
            (self._bundle / name).parent.mkdir(parents=True, exist_ok=True)
            (self._bundle / name).write_text(program)
            (self._bundle / name).chmod(0o755)
        shutil.copy(CHECKOUT / "build" / "bundle" / f"{NAME}.desktop", self._bundle)
        with tarfile.open(self.linux, "w:gz") as tar:
            tar.add(self._bundle, NAME)
        shutil.make_archive(self.windows.with_suffix(""), "zip", self._bundle.parent, NAME)
        for archive in (self.linux, self.windows):
            line = f"{self.sha256(archive)}  {archive.name}\n"
            archive.with_name(f"{archive.name}.sha256").write_text(line)

    def sha256(self, archive):
        return hashlib.sha256(archive.read_bytes()).hexdigest()

    def tamper(self):
        for archive in (self.linux, self.windows):
            archive.write_bytes(archive.read_bytes() + b"\0")

    def calls(self):
        return self._calls.read_text().splitlines() if self._calls.exists() else []


@pytest.fixture
def release(sandbox):
    if sys.platform != "linux":
        pytest.skip("the stand-in release is for Linux")
    return Release(sandbox.root)
