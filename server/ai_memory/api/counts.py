from ai_memory.engine import Engine
from ai_memory.projects.project import Project


def counts(engine: Engine, project: Project | None) -> dict[str, int]:
    sessions = engine.recording.sessions(project)
    return {
        "pages": engine.wiki.count(project),
        "sessions": len(sessions),
        "observations": sum(session.observations for session in sessions),
        "handoffs": len(engine.recording.handoffs.find(project)),
    }
