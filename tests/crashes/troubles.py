"""What can strike a storm. Each takes the storm and a source of chance."""

import contextlib
import struct
import subprocess
import time
from pathlib import Path

from tests.support.tools import need

DAY = 86_400


def kill_something(storm, chance):
    if chance.random() < 0.5:
        for hook in list(storm.hooks)[:1]:
            hook.kill()
            storm.strikes["hook"] += 1
        return
    if chance.random() < 0.8:  # Else it may die while it recovers from the last kill.
        storm.wait_for_server()
        time.sleep(chance.uniform(0, 1.5))
    storm.kill_server()
    storm.strikes["server"] += 1
    folder = storm.sandbox.folder
    if chance.random() < 0.3 and (folder.wiki / ".git" / "HEAD").exists():
        (folder.wiki / ".git" / "index.lock").touch()
    for journal in sorted(folder.journal.glob("*"))[: chance.random() < 0.3]:
        with journal.open("ab") as file:
            file.write(b'{"kind":"prompt","id":"torn","te')
    storm.start_server()


@contextlib.contextmanager
def full_disk(storm):
    """Puts the data folder on a small disk, which needs root."""
    root = storm.sandbox.folder.root
    root.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", root], check=True)

    def fill_it(storm, chance):
        storm.wait_for_server()
        ballast = root / "ballast"
        with contextlib.suppress(OSError), ballast.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        time.sleep(chance.uniform(0.5, 1.5))
        if is_killed := chance.random() < 0.5:
            storm.kill_server()
        ballast.unlink()
        if is_killed:
            storm.start_server()
        storm.strikes["full disk"] += 1

    try:
        yield fill_it
    finally:
        storm.sandbox.close()
        subprocess.run(["umount", "--lazy", root], check=True)


@contextlib.contextmanager
def jumping_clock(storm):
    """Moves the clock of the storm's hooks, server and git. `Storm.check` has the true one."""
    library, shift = (storm.repo.parent / name for name in ("clock_shift.so", "clock_shift"))
    source = Path(__file__).with_name("clock_shift.c")
    subprocess.run([need("cc"), "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    shift.write_bytes(bytes(8))
    storm.env |= {"LD_PRELOAD": str(library), "CLOCK_SHIFT": str(shift)}

    def jump(storm, chance):
        storm.wait_for_server()
        seconds = chance.choice([-400 * DAY, -3600, -2, 0, 0, 2, 3600, 400 * DAY])
        with shift.open("r+b") as file:
            file.write(struct.pack("q", seconds))
        storm.strikes["clock"] += 1
        if chance.random() < 0.3:
            kill_something(storm, chance)

    yield jump


@contextlib.contextmanager
def kills(storm):
    yield kill_something


TROUBLES = {"kills": kills, "disk": full_disk, "clock": jumping_clock}
