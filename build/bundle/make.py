"""Build the app for this system, try it, and pack it with its SHA-256.

Run it in a fresh environment, after `pip install . pyinstaller pillow`.
"""

import argparse
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from ai_memory_hooks.locations import APP_NAME

HERE = Path(__file__).resolve().parent
SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
_PROCESSORS = {"amd64": "x86_64", "arm64": "aarch64"}


def freeze(out: Path, scratch: Path) -> Path:
    places = [f"--distpath={out}", f"--workpath={scratch}"]
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", *places, str(HERE / "app.spec")]
    subprocess.run(command, check=True)
    if SYSTEM != "macos":
        return out / APP_NAME
    bundle = out / "AI Memory.app"
    subprocess.run(["codesign", "--verify", "--deep", "--strict", bundle], check=True)
    return bundle


def run_cli(bundle: Path, home: Path, *arguments: str) -> bytes:
    programs = bundle / "Contents" / "MacOS" if SYSTEM == "macos" else bundle
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    folders = dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA", "TEMP"), str(home))
    environment = kept | folders | {"AI_MEMORY_BIND": "127.0.0.1:0", "QT_QPA_PLATFORM": "offscreen"}
    return subprocess.check_output([programs / "ai-memory", *arguments], cwd=home, env=environment)


def add_files_for_packages(bundle: Path, home: Path) -> None:
    shutil.copy(HERE / f"{APP_NAME}.desktop", bundle)
    (bundle / "completions").mkdir()
    for shell in ("bash", "fish", "zsh"):
        (bundle / "completions" / shell).write_bytes(run_cli(bundle, home, "completions", shell))


def pack(bundle: Path) -> Path:
    """The install scripts and the recipes ask for the archive by this name."""
    processor = platform.machine().lower()
    stem = bundle.with_name(f"{APP_NAME}-{SYSTEM}-{_PROCESSORS.get(processor, processor)}")
    if SYSTEM == "windows":
        archive = Path(shutil.make_archive(str(stem), "zip", bundle.parent, bundle.name))
    else:
        archive = stem.with_suffix(".tar.gz")
        with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
            tar.add(bundle, bundle.name)
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    Path(f"{archive}.sha256").write_bytes(f"{digest}  {archive.name}\n".encode())
    return archive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=HERE.parents[1] / "dist")
    out = parser.parse_args().out.resolve()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as home:
        bundle = freeze(out, Path(scratch))
        # A module that PyInstaller missed shows only when it is imported.
        for arguments in (["--help"], ["demo"], ["app", "--check"]):
            run_cli(bundle, Path(home), *arguments)
        if SYSTEM == "linux":
            add_files_for_packages(bundle, Path(home))
    print(pack(bundle))


if __name__ == "__main__":
    main()
