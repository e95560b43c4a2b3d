"""What is kept about a project outside the wiki and the journal, and must follow it."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace

from ai_memory.bootstrap.already_read import AlreadyRead
from ai_memory.handoffs.settings import HandoffSettings
from ai_memory.merging.plan import MergePlan
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.files import write_atomically
from ai_memory.upkeep.opaque_ids import MARK, mark, page_mark, project_mark
from ai_memory.upkeep.outline import Outline
from ai_memory.upkeep.staleness.citations import cited_files
from ai_memory.wiki import feedback
from ai_memory.wiki.disk import address_of, key_of
from ai_memory.wiki.git.repository import Repository
from ai_memory.wiki.page import Page


def new_marks(plan: MergePlan, pages: list[Page]) -> dict[str, str]:
    """Upkeep names pages, projects and findings by marks, which are made from their names."""
    marks = {project_mark(source): project_mark(target) for source, target in plan.folders}
    for old, new in plan.addresses.items():
        marks[page_mark(*key_of(old))] = page_mark(*key_of(new))
    return marks | dict(_dismissed_findings(plan, pages))


def with_new_marks(plan: MergePlan, text: str) -> str:
    return MARK.sub(lambda found: plan.marks.get(found[0], found[0]), text)


def move_upkeep(folder: DataFolder, plan: MergePlan) -> None:
    """Counts of reads, sightings of files, what dreaming has merged, evidence for preferences."""

    def moved(value: dict[str, object]) -> dict[str, object]:
        return asdict(plan.target) if value == asdict(plan.source) else value

    for file in list((folder.root / "upkeep" / "sightings").glob("*")):
        if file.name in plan.marks:
            file.replace(file.with_name(plan.marks[file.name]))
    for file in (folder.root / "upkeep").glob("*.json*"):
        old = file.read_bytes().decode(errors="surrogateescape")
        new = with_new_marks(plan, old)
        try:
            if (value := json.loads(new, object_hook=moved)) != json.loads(new):
                new = json.dumps(value, indent=2)
        except ValueError:
            pass  # JSON Lines, which hold only marks.
        if new != old:
            write_atomically(file, new.encode(errors="surrogateescape"))


def move_remarks(folder: DataFolder, plan: MergePlan) -> None:
    def moved(remark: feedback.Remark) -> feedback.Remark:
        project, path = key_of(plan.new_address(_address_of(remark)))
        return replace(remark, workspace=project.workspace, project=project.name, path=path)

    remarks = list(feedback.remarks(folder))
    if (kept := list(map(moved, remarks))) != remarks:
        feedback.keep_only(folder, kept)


def renew_remarks(folder: DataFolder, versions: dict[tuple[str, str], str]) -> None:
    """A mended link is no answer to a doubt. `versions` has the new, by address and old version."""
    remarks = list(feedback.remarks(folder))
    kept = [
        replace(each, version=versions.get((_address_of(each), each.version), each.version))
        for each in remarks
    ]
    if kept != remarks:
        feedback.keep_only(folder, kept)


def move_offer_setting(folder: DataFolder, plan: MergePlan) -> None:
    offer_in = HandoffSettings.load(folder).offer_in
    if str(plan.source) in offer_in:
        others = [each for each in offer_in if each not in (str(plan.source), str(plan.target))]
        HandoffSettings.save(folder, offer_in=[*others, str(plan.target)])


def move_bootstrap_notes(folder: DataFolder, plan: MergePlan) -> None:
    """Also of pages that the user deleted, which it would otherwise bring back."""
    addresses = {str(plan.source): str(plan.target)}
    if (repository := Repository(folder.wiki)).head():
        options = ("--format=", "--name-only", "--no-renames", "-z")
        listing = repository.run("log", *options, "HEAD", "--", f"{plan.source}/")
        for old in os.fsdecode(listing).replace("\n", "").split("\0"):
            addresses[old] = old.replace(str(plan.source), str(plan.target), 1)
    for old, new in (addresses | plan.addresses).items():
        AlreadyRead(folder).copy(old, new)


def _dismissed_findings(plan: MergePlan, pages: list[Page]) -> Iterator[tuple[str, str]]:
    """The old and new ids of findings that were dismissed, as `upkeep.review` makes them."""
    sharing = defaultdict(list)
    for page in pages:
        dismissed = Outline.of(page).dismissed.split()
        if not dismissed:
            continue
        project, path = key_of(plan.new_address(address_of(page.project, page.path)))
        findings: list[tuple[str, ...]] = [("broken-link", target) for target in page.links]
        for file in cited_files(page, in_text=True):
            findings += [("stale", file, "gone"), ("stale", file, "changed")]
        for kind, *rest in findings:
            yield mark(kind, page.project, page.path, *rest), mark(kind, project, path, *rest)
        for identity in dismissed:
            sharing[identity, page.project, project].append((page.path, path))
    for (_, source, target), paths in sharing.items():
        old, new = map(sorted, zip(*paths, strict=True))
        yield mark("duplicate", source, *old), mark("duplicate", target, *new)


def _address_of(remark: feedback.Remark) -> str:
    return f"{remark.workspace}/{remark.project}/{remark.path}"
