"""The suggestions under review, and how far each has got. No Qt here."""

from dataclasses import dataclass
from enum import Enum, auto

from ai_memory.contract.knowledge import SuggestionView
from ai_memory.contract.upkeep import UndoableChange


class Standing(Enum):
    OPEN = auto()
    KEPT = auto()
    DISMISSED = auto()
    # The server stopped listing it, by no answer that was given here.
    SETTLED = auto()


@dataclass
class Suggestion:
    view: SuggestionView
    standing: Standing = Standing.OPEN
    is_busy: bool = False  # An answer is on its way to the server.
    kept_by: UndoableChange | None = None

    @property
    def can_keep(self) -> bool:
        return self.standing in (Standing.OPEN, Standing.DISMISSED) and not self.is_busy

    @property
    def can_dismiss(self) -> bool:
        return self.standing is Standing.OPEN and not self.is_busy

    @property
    def revision(self) -> str | None:
        """What would undo keeping it."""
        return self.kept_by["revision"] if self.kept_by else None

    @property
    def path(self) -> str | None:
        """Of the page that keeping it made."""
        if not self.kept_by or not self.kept_by["pages"]:
            return None
        project = f"{self.view['workspace']}/{self.view['project']}/"
        return self.kept_by["pages"][0].removeprefix(project)


def merged(
    shown: dict[str, Suggestion], listed: list[SuggestionView], chosen: str
) -> dict[str, Suggestion]:
    """By id, newest first.

    One that was answered stays, so that the answer can be taken back. The chosen one stays too,
    or a click that was meant for it would hit the one that took its place.
    """
    suggestions = {}
    for view in listed:
        suggestion = shown.get(view["id"]) or Suggestion(view)
        suggestion.view = view
        if suggestion.standing is Standing.SETTLED:
            suggestion.standing = Standing.OPEN
        suggestions[view["id"]] = suggestion
    for key, suggestion in shown.items():
        if key in suggestions:
            continue
        if suggestion.is_busy or suggestion.standing in (Standing.KEPT, Standing.DISMISSED):
            suggestions[key] = suggestion
        elif key == chosen:
            suggestion.standing = Standing.SETTLED
            suggestions[key] = suggestion
    newest_first = sorted(suggestions, key=lambda key: (suggestions[key].view["at"], key))[::-1]
    return {key: suggestions[key] for key in newest_first}
