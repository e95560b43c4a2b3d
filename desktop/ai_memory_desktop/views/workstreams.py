from functools import partial
from pathlib import Path

from ai_memory.common.text import count
from ai_memory.contract.messages import Message
from ai_memory.contract.workstreams import WorkstreamView
from ai_memory_desktop.context import Context
from ai_memory_desktop.handoff_actions import CONTINUE
from ai_memory_desktop.widgets.controls import (
    STRETCH,
    button,
    column,
    label,
    menu_button,
    refill,
    row,
    rule,
)
from ai_memory_desktop.widgets.rows import Row, RowList
from ai_memory_desktop.widgets.view import EmptyPlaceholder, View, list_and_detail
from ai_memory_desktop.wording import ago, clipped
from ai_memory_desktop.workstream_actions import continue_workstream
from ai_memory_hooks.agents import find_agent
from ai_memory_hooks.install.places import shown

_RESUMES = "An agent resumes its own session here, and is told what the others did meanwhile."


class WorkstreamsView(View):
    follows = ("status", "handoffs")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._workstreams: dict[str, WorkstreamView] = {}
        self._shown: WorkstreamView | None = None
        self.rows = RowList("Workstreams")
        self.rows.chosen.connect(lambda _: self._show())
        self._title, self._place = label(role="heading"), label(role="muted")
        self._about, self._actions = label(role="muted"), row()
        heading = column(self._title, self._place, spacing=3)
        detail = column(heading, self._actions, rule(), self._about, STRETCH, spacing=11)
        self._panes = list_and_detail(self.rows, detail)
        self._empty = EmptyPlaceholder(
            "No workstreams yet",
            "Start an agent with “ai-memory run claude”, or continue a handoff. It then appears "
            "here, and any agent can go on with it.",
        )
        self.lay_out("Workstreams", self._panes, self._empty)
        self._empty.replace(self._panes, is_empty=True)
        context.updater.received.connect(self._received)

    async def refresh(self) -> None:
        answer = await self.context.api.call(lambda client: client.workstreams.find())
        found = answer["workstreams"]
        self._workstreams = {each["id"]: each for each in found}
        self._empty.replace(self._panes, is_empty=not found)
        self.rows.show_rows([_row(each) for each in found])
        self._show()

    def _received(self, message: Message) -> None:
        if message["topic"] == "workstream" and self.isVisible():
            self.redraw()

    def _show(self) -> None:
        workstream = self._workstreams.get(self.rows.key)
        if not workstream or workstream == self._shown:
            return
        self._shown = workstream
        self._title.setText(clipped(workstream["title"] or workstream["name"], 140))
        sessions = count(len(workstream["sessions"]), "session")
        self._place.setText(
            f"{workstream['name']} · {sessions} · {shown(Path(workstream['worktree']))}"
        )
        if workstream["running"]:
            self._about.setText(f"{workstream['agent_name']} is running in it.")
            refill(self._actions)
            return
        self._about.setText(_RESUMES)
        agents = [*map(find_agent, workstream["agents"]), *self.state.agents]
        starts = {agent.name: partial(self._start, workstream, agent.id) for agent in agents}
        last = workstream["agent_name"]
        buttons = [button(CONTINUE + last, starts.pop(last), primary=True)]
        buttons += [menu_button("Another agent", starts)] if starts else []
        refill(self._actions, *buttons, STRETCH)

    def _start(self, workstream: WorkstreamView, agent_id: str) -> None:
        self.context.tasks.start(
            continue_workstream(self.context, workstream, find_agent(agent_id))
        )


def _row(workstream: WorkstreamView) -> Row:
    title = workstream["title"] or workstream["name"]
    detail = " · ".join([workstream["agent_name"], workstream["project"], workstream["name"]])
    badge = "Running" if workstream["running"] else ""
    return Row(workstream["id"], title, detail, ago(workstream["last_at"]), badge, "good")
