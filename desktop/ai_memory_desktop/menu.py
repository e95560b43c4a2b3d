"""The tray's menu, as data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ai_memory.common.json_object import Json
from ai_memory_desktop import APP_TITLE
from ai_memory_desktop.context import Context
from ai_memory_desktop.handoff_actions import actions_for
from ai_memory_desktop.state import ServerState, headline
from ai_memory_desktop.wording import MODES, PAUSES, clipped, connection, is_mine

_MOST_HANDOFFS = 5
_MOST_REPOSITORIES = 12


@dataclass(frozen=True)
class Entry:
    """With neither `act` nor `entries`, it is only a caption."""

    text: str
    act: Callable[[], object] | None = None
    checked: bool | None = None
    entries: list["Entry"] = field(default_factory=list)


SEPARATOR = Entry("")


def tray_menu(context: Context, now: float) -> list[Entry]:
    state, show = context.state, context.show
    entries = [Entry(headline(state, now).text)]
    if state.server is ServerState.FAILED:
        entries += [
            Entry(clipped(state.cause)),
            Entry("Restart", context.restart_server),
            Entry("Open log", context.open_log),
        ]
    elif state.status:
        for server in state.status.get("servers", ()):
            entries.append(
                Entry(f"{server['name']}: {connection(server)}", partial(show, "servers"))
            )
        if state.status["problems"] or state.keyring_problem:
            entries.append(Entry("Something needs attention…", partial(show, "settings")))
        entries += [SEPARATOR, *_handoffs(context), SEPARATOR, *_capture(context, now)]
    pages = [Entry(page["title"], partial(context.open_page, page)) for page in state.pages]
    return [
        *entries,
        SEPARATOR,
        Entry("Search…", partial(show, "search")),
        Entry("Recent pages", entries=pages or [Entry("No pages yet")]),
        Entry("Open wiki", context.open_wiki),
        SEPARATOR,
        Entry(f"Open {APP_TITLE}", show),
        Entry("Settings…", partial(show, "settings")),
        SEPARATOR,
        Entry("Pause capture and quit", context.pause_and_quit),
        Entry("Quit", context.quit_asked.emit),
    ]


def _handoffs(context: Context) -> list[Entry]:
    waiting = context.state.waiting
    entries = [_handoff(context, handoff) for handoff in waiting[:_MOST_HANDOFFS]]
    if more := waiting[_MOST_HANDOFFS:]:
        entries.append(Entry(f"{len(more)} more…", partial(context.show, "handoffs")))
    return entries or [Entry("No unfinished work is waiting")]


def _handoff(context: Context, handoff: Json) -> Entry:
    actions = [Entry(name, act) for name, act in actions_for(context, handoff).items()]
    if is_mine(handoff):
        actions.insert(0, Entry("Show", partial(context.show, "handoffs", handoff["id"])))
    text = f"{clipped(handoff['project'], 20)}: {clipped(handoff['title'], 38)}"
    return Entry(text + " (yours)" * is_mine(handoff), entries=actions)


def _capture(context: Context, now: float) -> list[Entry]:
    state, change = context.state, context.change_capture
    names = [repository["name"] for repository in state.repositories]
    repositories = [
        Entry(
            each["name"] if names.count(each["name"]) == 1 else f"…{each['path'][-50:]}",
            partial(change, path=each["path"], capture=not each["captured"]),
            each["captured"],
        )
        for each in state.repositories[:_MOST_REPOSITORIES]
    ]
    modes = [
        Entry(f"{text} ({mode})", partial(change, mode=mode), state.capture.get("mode") == mode)
        for mode, text in MODES.items()
    ]
    manage = Entry("All repositories…", partial(context.show, "repositories"))
    pauses = [Entry(text, partial(context.pause, minutes)) for text, minutes in PAUSES.items()]
    return [
        Entry("Capture in", entries=[*repositories, manage, SEPARATOR, *modes]),
        Entry("Resume capture", partial(change, paused=False))
        if state.is_paused(now)
        else Entry("Pause capture", entries=pauses),
    ]
