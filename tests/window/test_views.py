import asyncio
import time

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QWidget

from ai_memory.client import Client
from ai_memory.storage.desktop_settings import DesktopSettings
from ai_memory_desktop import supervisor
from ai_memory_desktop.handoff_actions import claim_and_show, places_in
from ai_memory_desktop.menu import tray_menu
from ai_memory_desktop.notifications.text import notice_for
from ai_memory_desktop.state import ServerState
from ai_memory_desktop.views import VIEWS
from ai_memory_desktop.widgets.readers import LIMIT, Reader
from ai_memory_hooks.errors import UnauthorizedError
from ai_memory_hooks.install import login_item
from tests.desktop.programs import Programs
from tests.desktop.sessions import Session
from tests.support.agents import HookPlayer
from tests.support.sandbox import Sandbox
from tests.support.team import Team
from tests.window.user import until


def test_the_guide_connects_only_what_was_picked_and_agents_can_undo_it(sandbox, play):
    for name in (".claude", ".codex"):
        (sandbox.home / name).mkdir()
    hooks = sandbox.home / ".codex" / "hooks.json"

    async def scenario(user):
        await user.presses("Claude Code")
        await user.presses("Continue")
        await user.sees("This changes")
        await user.presses("Continue")
        await user.sees("Choose what is captured")
        assert not hooks.exists()
        hooks.write_text("{}")
        await user.presses("Finish")
        await user.sees("changed after the plan was made")
        await user.presses("Continue")
        await user.presses("Finish")
        await user.sees("Trust all and continue")
        assert hooks.exists() and not list((sandbox.home / ".claude").iterdir())
        await until(lambda: DesktopSettings.load(sandbox.folder).guide_seen)
        assert not login_item.is_enabled()

        agents = user.goes_to("agents")
        await user.sees("no event has come yet")
        assert f"--- {hooks}" in agents.preview.diff.toPlainText()
        await user.presses("Disconnect")
        await until(lambda: hooks.exists() and hooks.read_text() == "{}")

    play(scenario)


def test_a_handoff_is_claimed_released_lost_and_copied(sandbox, play, monkeypatch):
    programs = Programs(sandbox.root / "programs")
    edited = programs.add("code")
    monkeypatch.setenv("PATH", f"{programs.folder}:{sandbox.env['PATH']}")
    shop = sandbox.repo()
    goal = 'Fix <b>bold</b> <img src="x.png"> adding'
    Session(sandbox, shop, "one").leave_unfinished(goal)

    async def scenario(user):
        view = user.goes_to("handoffs")
        await user.presses("Claim")
        await user.sees("Yours.")
        assert goal in view.reader.toPlainText()
        formats = {each.textFormat() for each in view.findChildren(QLabel)}
        assert formats == {Qt.TextFormat.PlainText}
        await user.presses("Open in editor")
        assert (await asyncio.to_thread(edited))["arguments"] == ["--goto", f"{shop}/calc.py:2"]
        await user.presses("Release")
        await user.sees("Waiting for the next agent")

        winner = Session(sandbox, shop, "two", "codex")
        winner.start()
        user.context.tasks.start(claim_and_show(user.context, view.rows.key))
        await user.sees("A Codex session got there first.")
        winner.end()
        await user.sees("never taken up")
        await user.presses("Copy as prompt")
        await user.sees("Taken up by you.")
        assert "pytest -q" in QApplication.clipboard().text()

    play(scenario)


def test_search_previews_compares_and_restores(sandbox, play):
    shop = sandbox.repo()

    async def scenario(user):
        for word in ("exponential", "linear"):
            body = f"# Webhook retries\n\nBack off: **{word}**."
            await user.context.api.call(
                lambda client, body=body: client.pages.write(
                    {"cwd": str(shop)}, "notes/retry.md", body
                )
            )
            await user.context.api.call(lambda client: client.sessions.drain())
        view = user.goes_to("search")
        QTest.keyClicks(view.field, "zebra")
        await user.sees("Nothing found")
        view.field.clear()
        QTest.keyClicks(view.field, "webhook")
        await until(lambda: "Back off: linear." in view.pane.reader.toPlainText())
        await user.presses("History")
        await until(lambda: "-Back off: **exponential**" in view.pane.diff.toPlainText())
        QTest.keyClick(view.pane.revisions, Qt.Key.Key_Down)
        await user.presses("Restore this version")
        await user.sees("Restored.")
        assert "exponential" in (sandbox.folder.wiki / "default/shop/notes/retry.md").read_text()

    play(scenario)


def test_choices_about_a_repository_show_in_the_live_feed(sandbox, play):
    shop = sandbox.repo()
    session = Session(sandbox, shop, "one")

    async def scenario(user):
        view = user.goes_to("repositories")
        await user.presses("Add folder…")
        picker = view.findChild(QFileDialog)
        picker.fileSelected.emit(str(shop))
        picker.close()
        await user.sees("You turned capture on")
        QTest.keyClicks(view.patterns, "secrets/**")
        await user.presses("Save patterns")
        await user.sees("Saved.")

        feed = user.goes_to("activity")
        session.tool("Edit", file_path="secrets/key.txt")
        session.prompt("Use postgres://u:made-up-pw@db.invalid/x")
        await until(lambda: "u:[REDACTED]@" in feed.reader.toPlainText())
        assert feed.rows.rows[0].badge == "Redacted" and "key.txt" not in repr(feed.rows.rows)

        user.context.pause(0.03)
        await user.sees("Paused until")
        await user.sees("Recording Claude Code in shop")
        user.goes_to("repositories")
        await user.presses("Capture this repository")
        await user.sees("You turned capture off")

    play(scenario)


def test_the_token_is_copied_and_rotated_and_every_control_has_a_name(sandbox, play):
    async def scenario(user):
        user.goes_to("settings")
        await until(lambda: user.context.api.token)
        await user.sees("no keyring was usable")
        await user.presses("Copy")
        await user.sees("on the clipboard")
        old = Client(sandbox.folder.root, token=QApplication.clipboard().text())
        assert old.get("/api/status")
        await user.presses("Rotate")
        await user.sees("no longer works")
        with pytest.raises(UnauthorizedError):
            old.get("/api/status")
        sandbox.cli("token", "rotate")
        status = await user.context.api.call(lambda client: client.server.status({}))
        assert status, "it outlives a rotation from outside"
        await user.presses("Start at login")
        await until(login_item.is_enabled)

        for name in VIEWS:
            user.goes_to(name)
        for widget in user.app.window.findChildren(QWidget):
            if (
                widget.focusPolicy() & Qt.FocusPolicy.TabFocus
                and widget.window() is user.app.window
            ):
                face = QAccessible.queryAccessibleInterface(widget)
                assert widget.accessibleName() or face.text(QAccessible.Text.Name), widget

    play(scenario)


def test_a_server_that_cannot_start_is_given_up_on_with_its_cause(sandbox, play, monkeypatch):
    monkeypatch.setattr(supervisor, "BACK_OFF_SECONDS", (0,))
    monkeypatch.setenv("AI_MEMORY_BIND", "nonsense")

    async def scenario(user):
        await user.sees("nonsense")
        assert "nonsense" in user.context.supervisor.log.read_text()
        monkeypatch.setenv("AI_MEMORY_BIND", "127.0.0.1:0")
        await user.presses("Restart")
        await until(lambda: user.state.server is ServerState.RUNNING)
        assert not user.app.window.trouble.isVisible()

    play(scenario, ready=lambda state: state.server is ServerState.FAILED)


def test_a_page_cannot_load_or_embed_anything(sandbox, application):
    reader = Reader("Page")
    reader.show_markdown("![x](https://example.invalid/x.png)\n\n<img src=x> <h1>big</h1>")
    assert "<img" not in reader.toHtml() and "<img src=x> <h1>big</h1>" in reader.toPlainText()
    assert not reader.loadResource(2, QUrl.fromLocalFile(__file__))
    reader.show_markdown("word " * LIMIT)
    assert "The rest is not shown" in reader.toPlainText()[-100:]


def test_an_error_cannot_point_the_editor_outside_the_checkout(sandbox):
    shop, other = sandbox.repo(), sandbox.repo("other")
    locations = [{"file": f"{shop}/../other/calc.py", "line": 1}]
    files = [f"{other}/calc.py", f"{shop}/deleted.py", f"{shop}/calc.py"]
    found = places_in({"worktree": str(shop), "locations": locations, "files": files})
    assert found == [(shop / "calc.py", None)]


def test_a_server_is_added_and_a_teammates_handoff_is_claimed_by_a_click(sandbox, play):
    (sandbox.root / "team").mkdir()
    team = Team(Sandbox(sandbox.root / "team"))

    def hand_over(ann):
        HookPlayer(ann, ann.checkout).work("Mend the adder").end()
        (handoff,) = ann.json("handoffs", cwd=ann.checkout)["handoffs"]
        ann.cli("handoffs", "share", handoff["id"], "--to", "ben")

    async def scenario(user):
        view, heard = user.goes_to("servers"), []
        user.context.updater.received.connect(heard.append)
        for field, text in ((view.name, "team"), (view.url, team.url), (view.key, key)):
            field.setText(text)
        await user.presses("Add server")
        await user.sees("connected as ben")
        assert "team: connected as ben" in [e.text for e in tray_menu(user.context, time.time())]
        await asyncio.to_thread(hand_over, ann)
        await until(lambda: user.state.waiting)
        (notice,) = filter(None, (notice_for(each, user.state.settings) for each in heard))
        assert (notice.title, notice.claims) == (
            "ann's Claude Code handed over work in acme-shop",
            True,
        )
        user.goes_to("handoffs")
        await user.presses("Claim")
        await user.sees("Yours.")

    try:
        team.serve()
        ann, key = team.join("ann"), team.server.json("user", "add", "ben")["key"]
        play(scenario)
        assert ann.json("handoffs", "--all", cwd=ann.checkout)["handoffs"][0]["claimed_by"] == "ben"
    finally:
        team.close()
        team.server.close()


def test_search_finds_shows_and_opens_a_team_servers_page(sandbox, play, monkeypatch):
    (sandbox.root / "team").mkdir()
    team, opened = Team(Sandbox(sandbox.root / "team")), []
    monkeypatch.setattr("ai_memory_desktop.context.hand_to_system", opened.append)

    async def scenario(user):
        await user.context.api.call(lambda client: client.team_servers.add("team", team.url, key))
        view = user.goes_to("search")
        QTest.keyClicks(view.field, "postgres")
        await until(lambda: "Use Postgres." in view.pane.reader.toPlainText())
        await user.presses("Open")
        await until(lambda: opened)
        assert opened[0].startswith(f"{team.url}/web/sign-in")
        await asyncio.to_thread(team.server.close)
        QTest.keyClicks(view.field, " now")
        await user.sees("team was not searched")

    try:
        team.serve()
        key = team.server.json("user", "add", "ben")["key"]
        page = ("--project", "shop", "--path", "notes/db.md", "--body", "Use Postgres.")
        team.server.cli("write-page", *page)
        play(scenario)
    finally:
        team.server.close()
