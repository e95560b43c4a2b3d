from dataclasses import asdict

from ai_memory.engine import Engine
from ai_memory.projects.project import Project


def counts(engine: Engine, project: Project | None) -> dict[str, int]:
    return {"pages": engine.wiki.count(project), **asdict(engine.recording.counts(project))}
