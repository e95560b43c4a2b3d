import pytest

from ai_memory.bootstrap import job


class InProcess:
    """Stands where `Client` does."""

    def __init__(self, api):
        self._api = api

    def request(self, method, path, body=None, timeout=None):
        response = self._api.request(method, path, json=body)
        assert response.status_code == 200, response.text
        return response.json()


@pytest.fixture
def bootstrap(api):
    def run(repo, on_progress=lambda done, total: None, **options):
        return job.bootstrap(InProcess(api), str(repo), job.Options(**options), on_progress)

    return run
