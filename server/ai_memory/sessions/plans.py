"""The agent's list of things to do."""

from ai_memory.sessions.events import Plan, PlanItem
from ai_memory.sessions.turns import Turn


class Plans:
    def __init__(self) -> None:
        self.own: list[PlanItem] = []
        self.carried: list[PlanItem] = []  # From a handoff that the session took up.
        self.last_changed_in: Turn | None = None

    @property
    def items(self) -> list[PlanItem]:
        return [item for item in (*self.carried, *self.own) if item.text]

    @property
    def open_items(self) -> list[PlanItem]:
        return [item for item in self.items if item.is_open]

    def note(self, plan: Plan, turn: Turn) -> None:
        if plan.subagent:
            self._note_subagents(plan)
            return
        self.last_changed_in = turn
        # A session that makes its own plan after reading the carried one has replaced it.
        self.carried = []
        if not plan.is_update:
            self.own = list(plan.items)
            return
        for change in plan.items:
            if not self._update(change):
                self.own.append(change)

    def _note_subagents(self, plan: Plan) -> None:
        """A subagent may work on the main agent's items. A list of its own is no part of them."""
        if plan.is_update:
            for change in plan.items:
                self._update(change)
            return
        done = {item.text: item for item in plan.items if not item.is_open}
        self.own = [done.get(item.text, item) for item in self.own]

    def _update(self, change: PlanItem) -> bool:
        for place, item in enumerate(self.own):
            if change.id and item.id == change.id:
                text, status = change.text or item.text, change.status or item.status
                self.own[place] = PlanItem(id=item.id, text=text, status=status)
                return True
        return False
