"""What people do to their checkouts."""

import shutil

from tests.support.agents import Player


def url(name):
    return f"git@example.invalid:{name}.git"


def rename(old, new):
    new.parent.mkdir(parents=True, exist_ok=True)
    return old.rename(new)


def move_to_another_disk(old, new):
    """As `mv` does it: a copy that keeps the times, and then the original is deleted."""
    shutil.copytree(old, new, symlinks=True)
    shutil.rmtree(old)
    return new


def copy_with_new_times(old, new):
    """As `cp -r` does it."""
    return shutil.copytree(old, new, copy_function=shutil.copy)


def leave_handoff(engine, folder, goal="Mend the zanzibar adder"):
    agent = Player(engine, folder).work(goal)
    agent.end()
    return engine.recording.session(agent.key)


def greeting_in(engine, folder):
    return Player(engine, folder, "codex").start()
