"""The window's views, in the sidebar's order. Each name is also its title and its icon's file."""

from ai_memory_desktop.views.activity import Activity
from ai_memory_desktop.views.agents import Agents
from ai_memory_desktop.views.handoffs import Handoffs
from ai_memory_desktop.views.repositories import Repositories
from ai_memory_desktop.views.review import Review
from ai_memory_desktop.views.search import Search
from ai_memory_desktop.views.servers import Servers
from ai_memory_desktop.views.settings import Settings
from ai_memory_desktop.views.workstreams import Workstreams
from ai_memory_desktop.widgets.view import View

VIEWS: dict[str, type[View]] = {
    "handoffs": Handoffs,
    "workstreams": Workstreams,
    "activity": Activity,
    "search": Search,
    "review": Review,
    "repositories": Repositories,
    "agents": Agents,
    "servers": Servers,
    "settings": Settings,
}
