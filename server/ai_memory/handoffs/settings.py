from ai_memory.projects.project import Project
from ai_memory.storage.settings import SettingsTable


class HandoffSettings(SettingsTable):
    table = "handoff"
    claim_on_session_start: bool = True
    # Projects, as `workspace/name`, whose handoffs are offered at start and not claimed.
    offer_in: list[str] = []  # noqa: RUF012

    def only_offers(self, project: Project) -> bool:
        return not self.claim_on_session_start or str(project) in self.offer_in
