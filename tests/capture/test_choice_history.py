import json
import os
import tarfile
import time

import pytest

from ai_memory_hooks.capture.choices import CaptureChoices, set_mode
from ai_memory_hooks.capture.policy import Policy
from ai_memory_hooks.errors import UserError


@pytest.fixture
def data(sandbox):
    return str(sandbox.folder.root)


@pytest.fixture
def policy(repo, data):
    return lambda folder=repo: Policy(str(folder), data)


def test_with_no_choice_nothing_was_refused(policy):
    assert not policy().was_refused_at(1)
    assert policy().was_recorded_throughout(1, time.time())


def test_work_during_a_pause_stays_refused_after_it(policy, data):
    before = time.time()
    CaptureChoices(data).pause()
    during = time.time()
    CaptureChoices(data).resume()
    after = time.time()
    assert [policy().was_refused_at(at) for at in (before, during, after)] == [False, True, False]
    assert policy().was_recorded_throughout(before - 60, before)
    assert not policy().was_recorded_throughout(before, after)
    assert policy().was_recorded_throughout(after, after + 60)


def test_a_timed_pause_ends_by_itself(policy, data):
    CaptureChoices(data).pause(minutes=10)
    now = time.time()
    assert policy().was_refused_at(now + 300)
    assert not policy().was_refused_at(now + 900)
    assert not policy().was_recorded_throughout(now + 300, now + 900)
    assert policy().was_recorded_throughout(now + 900, now + 1000)


def test_an_off_is_remembered_for_its_folder_alone(sandbox, policy, repo):
    other = sandbox.repo("other")
    before = time.time()
    sandbox.cli("capture", "off", repo)
    during = time.time()
    sandbox.cli("capture", "on", repo)
    assert policy(repo / "sub").was_refused_at(during)
    assert not policy().was_refused_at(before)
    assert not policy().was_refused_at(time.time())
    assert not policy(other).was_refused_at(during)
    assert policy(other).was_recorded_throughout(before, time.time())


def test_not_being_allowed_yet_is_no_refusal_and_no_recording(policy, data, repo):
    set_mode(data, "allowlist")
    unlisted = time.time()
    CaptureChoices(data).set_folder(str(repo), capture=True)
    listed = time.time()
    assert not policy().was_refused_at(unlisted)
    assert not policy().was_recorded_throughout(unlisted, listed)
    assert policy().was_recorded_throughout(listed, listed + 1)


def test_a_changed_marker_or_a_dropped_pattern_breaks_a_span(policy, data, repo):
    marker = repo / ".ai-memory.toml"
    marker.touch()
    os.utime(marker, (100, 100))
    assert not policy().was_recorded_throughout(50, 150)
    assert policy().was_recorded_throughout(150, 200)
    CaptureChoices(data).set_folder(str(repo), ignore_paths=["secrets/**"])
    ignoring = time.time()
    CaptureChoices(data).set_folder(str(repo), ignore_paths=[])
    assert not policy().was_recorded_throughout(ignoring, time.time())


def test_choices_from_before_the_history_are_dated_by_their_file(sandbox, policy, data, repo):
    sandbox.folder.root.mkdir()
    file = sandbox.folder.root / "capture.json"
    file.write_text(json.dumps({"paused": True, "folders": {str(repo): {"capture": False}}}))
    os.utime(file, (100, 100))
    assert policy(sandbox.home).was_refused_at(150)
    CaptureChoices(data).resume()
    CaptureChoices(data).set_folder(str(repo), capture=True)
    assert [policy(sandbox.home).was_refused_at(at) for at in (50, 150)] == [False, True]
    assert policy().was_refused_at(50)


def test_a_damaged_history_stops_imports_but_never_a_pause(sandbox, policy, data):
    CaptureChoices(data).resume()
    (sandbox.folder.root / "capture-history.jsonl").write_text("[]\n")
    CaptureChoices(data).pause()
    assert CaptureChoices(data).paused
    with pytest.raises(UserError, match=r"capture-history\.jsonl is damaged"):
        policy().was_refused_at(1)


def test_the_history_is_in_backups_and_not_in_what_hooks_read(sandbox, data):
    sandbox.cli("capture", "resume")
    first = (sandbox.folder.root / "capture.json").read_text()
    CaptureChoices(data).pause()
    CaptureChoices(data).resume()
    assert (sandbox.folder.root / "capture.json").read_text() == first
    sandbox.cli("backup", "--to", sandbox.root / "all.tar.gz")
    with tarfile.open(sandbox.root / "all.tar.gz") as archive:
        assert "capture-history.jsonl" in archive.getnames()
