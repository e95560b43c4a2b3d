"""One archive of all that is truth. Nothing in it opens a door, and nothing in it is derived."""

from ai_memory.backup.restoring import restore
from ai_memory.backup.saving import archives_of, back_up

__all__ = ["archives_of", "back_up", "restore"]
