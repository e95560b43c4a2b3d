"""Connect agents in a throw-away home, and see what that did to it."""

import json

from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.install import connect


def install(sandbox, *agent_ids, **options):
    return _applied(
        connect.plan_connect(map(find_agent, agent_ids), sandbox.folder.root, **options)
    )


def uninstall(sandbox, *agent_ids):
    return _applied(connect.plan_disconnect(map(find_agent, agent_ids), sandbox.folder.root))


def _applied(plan):
    assert not plan.problems
    connect.apply(plan)
    return plan


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        (content if isinstance(content, str) else json.dumps(content, indent=2)).encode()
    )
    return path


def snapshot(folder):
    """Every file's bytes, and None for every folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }
