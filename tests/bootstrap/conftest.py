import pytest

from ai_memory.bootstrap import job
from ai_memory.client.bring_in import BringInCalls
from ai_memory.client.sessions import SessionCalls


class InProcess:
    """Stands where `Client` does."""

    def __init__(self, api):
        self._api = api
        self.bring_in = BringInCalls(self)
        self.sessions = SessionCalls(self)

    def request(self, method, path, body=None, timeout=None):
        response = self._api.request(method, path, json=body)
        assert response.status_code == 200, response.text
        return response.json()


@pytest.fixture
def bootstrap(api):
    def run(repo, on_progress=lambda done, total: None, **options):
        return job.bootstrap(InProcess(api), str(repo), job.Options(**options), on_progress)

    return run
