import pytest

from ai_memory.projects.registry import Projects


@pytest.fixture
def project_of(sandbox):
    def resolve(path):
        # A new resolver each time, so that only what was saved counts.
        return Projects(sandbox.folder).resolve(str(path), remember=True).project

    return resolve
