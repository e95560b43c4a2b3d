"""Findings, preferences and dreams as the API shows them."""

from ai_memory.api.views import problem_view
from ai_memory.contract.dreaming import DreamReport, GroupView
from ai_memory.contract.upkeep import FindingView, PreferenceView, UndoableChange
from ai_memory.upkeep.commits import Undoable
from ai_memory.upkeep.dreaming.dreaming import DreamRun
from ai_memory.upkeep.dreaming.topics import Group
from ai_memory.upkeep.profile.pages import Entry
from ai_memory.upkeep.review.findings import Finding


def finding_view(finding: Finding) -> FindingView:
    return {
        "id": finding.id,
        "kind": finding.kind,
        "workspace": finding.workspace,
        "project": finding.project,
        "message": finding.message,
        "pages": [
            {"path": page.path, "title": page.title, "quote": page.quote, "side": page.side}
            for page in finding.pages
        ],
        "recurs": finding.recurs,
    }


def change_view(change: Undoable) -> UndoableChange:
    return {"revision": change.revision, "message": change.message, "pages": change.pages}


def preference_view(entry: Entry) -> PreferenceView:
    return {
        "name": entry.name,
        "path": entry.path,
        "text": entry.text,
        "applies_to": entry.applies_to,
    }


def dream_report(run: DreamRun) -> DreamReport:
    return {
        "groups": [_group_view(group) for group in run.groups],
        "most_tokens": run.most_tokens,
        "tokens": run.tokens,
        "change": change_view(run.change) if run.change else None,
        "stopped": problem_view(run.stopped) if run.stopped else None,
    }


def _group_view(group: Group) -> GroupView:
    return {
        "project": {"workspace": group.project.workspace, "name": group.project.name},
        "topic": group.topic,
        "paths": group.paths,
    }
