"""Shows an install plan before it is applied. The Agents view and the guide share this."""

from ai_memory.common.text import count
from ai_memory_desktop.context import BannerMessage, Context
from ai_memory_desktop.tasks import in_thread
from ai_memory_desktop.widgets.controls import column, frame, label
from ai_memory_desktop.widgets.readers import DiffReader
from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.install import connect, trial
from ai_memory_hooks.install.plan import InstallPlan


class PlanPreview:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._plan: InstallPlan | None = None
        self._summary, self._problems = label(role="muted"), label(role="bad")
        self.diff = DiffReader()
        card = frame(column(self.diff, margins=(10, 8)), "card")
        self.box = column(self._summary, self._problems, card, spacing=10)

    def show_plan(self, plan: InstallPlan) -> None:
        self._plan = plan
        files = count(len(plan.changes), "file")
        summary = f"This changes {files}. Your own entries stay, and a backup is kept."
        if plan.rust_files:
            summary += (
                " Entries of the Rust ai-memory stay too; `ai-memory setup` can replace them."
            )
        self._summary.setText(summary if plan.changes else "No file needs to change.")
        self._problems.setText("\n".join(map(str, plan.problems)))
        self._problems.setVisible(bool(plan.problems))
        # Edits to the user's own files matter most, so they go before files that are all ours.
        changes = sorted(
            plan.changes, key=lambda c: (None in (c.before, c.after), c.path.suffix == ".md")
        )
        self.diff.show_diff("\n".join(change.diff() for change in changes))

    async def apply(self) -> None:
        """Make the very changes that were shown, then run each new hook once."""
        plan, self._plan = self._plan, None
        if not plan:
            return
        await in_thread(connect.apply, plan)
        notes = list(plan.notes)
        for agent in map(find_agent, {site.agent for site, kept in plan.sites.items() if kept}):
            faults = await in_thread(trial.try_hooks, agent, self._context.folder.root)
            notes += [f"A hook of {agent.name} fails: {fault}." for fault in set(faults) if fault]
        self._context.updater.reload("handoff")
        self._context.told.emit(BannerMessage(" ".join(["Done.", *notes]), is_problem=bool(notes)))
