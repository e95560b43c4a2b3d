"""Suggestions, what a session was told, and the switch for recall, in the running app."""

import asyncio
import threading

import pytest

pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from ai_memory.client import Client
from ai_memory.client.knowledge import KnowledgeCalls
from ai_memory.client.upkeep import UpkeepCalls
from ai_memory_desktop.widgets.controls import Switch
from ai_memory_desktop.widgets.readers import Reader
from ai_memory_desktop.wording import RECALL
from tests.knowledge.project import NO_STAT
from tests.support.agents import HookPlayer
from tests.window import conftest as window
from tests.window.user import until

application, play = window.application, window.play

STUBS = "Always regenerate the protobuf stubs"
FONTS = "Never vendor the icon fonts"
TAGS = "Always sign the release tags"
SHOP = {"workspace": "default", "project": "shop"}


class Shop:
    """What happens outside the app. Each of these waits, so the app's thread must not call it."""

    def __init__(self, sandbox):
        self.sandbox, self.repo = sandbox, sandbox.repo()
        self.client = Client(sandbox.folder.root, autostart=False)

    def player(self, agent="claude-code"):
        return HookPlayer(self.sandbox, self.repo, agent)

    def say(self, *prompts):
        player = self.player()
        for prompt in ("Tidy up the invoice module", *prompts):
            player.turn(prompt)
        player.end()
        self.suggested()
        return player

    def suggested(self):
        listed = self.client.knowledge.suggestions({})["suggestions"]
        return {each["title"]: each["id"] for each in listed}

    def write(self, path, body):
        self.client.pages.write({"cwd": str(self.repo)}, path, body)

    def contradict(self):
        self.write("notes/a.md", "# Setup\n\nUse npm.")
        self.write("notes/b.md", "# Tools\n\nUse pnpm.")

    def rules(self):
        return sorted(page.stem for page in self.sandbox.folder.wiki.glob("*/shop/_rules/*.md"))

    def purge(self, player):
        plan = self.client.upkeep.purge(SHOP, {"session": player.key})
        self.client.upkeep.purge(SHOP, {"session": player.key}, plan["confirmation"])


@pytest.fixture
def shop(sandbox):
    return Shop(sandbox)


@pytest.fixture
def opened(monkeypatch):
    paths = []
    monkeypatch.setattr("ai_memory.openers.editors.open_page", lambda path, *_: paths.append(path))
    return paths


def badges(rows):
    return [(row.title, row.badge) for row in rows.rows]


def click_row(rows, title):
    index = rows.model().index([row.title for row in rows.rows].index(title))
    rows.scrollTo(index)
    QTest.mouseClick(
        rows.viewport(), Qt.MouseButton.LeftButton, pos=rows.visualRect(index).center()
    )


def press(key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.focusWidget(), key, modifier)


def test_a_suggestion_is_kept_undone_dismissed_and_kept_after_all(shop, play, opened):
    async def scenario(user):
        view = user.goes_to("review")
        await user.sees("Nothing to review")
        await asyncio.to_thread(shop.contradict)
        await asyncio.to_thread(shop.say, STUBS, FONTS)
        await until(lambda: len(view.rows.rows) == 3)
        assert [row.badge for row in view.rows.rows] == ["Suggested", "Suggested", "Contradiction"]

        click_row(view.rows, STUBS)
        await user.sees("Rule · shop · Claude Code · ")
        assert STUBS in view.suggestion.reader.toPlainText()
        await user.presses("Keep")
        await user.presses("Open page")
        await until(lambda: opened)
        assert STUBS in opened[0].read_text()
        await user.presses("Undo")
        await user.sees("You can still keep it")
        assert shop.rules() == []

        click_row(view.rows, FONTS)
        await user.presses("Dismiss")
        await until(lambda: (FONTS, "Dismissed") in badges(view.rows))
        assert await asyncio.to_thread(shop.suggested) == {}
        for title in (FONTS, STUBS):
            click_row(view.rows, title)
            await user.presses("Keep")
            await user.sees("It is a page now")
        assert len(shop.rules()) == 2

        user.goes_to("handoffs")
        user.goes_to("review")
        await until(lambda: [row.badge for row in view.rows.rows] == ["Contradiction"])

    play(scenario)


def test_suggestions_are_answered_by_keyboard_alone(shop, play):
    control = Qt.KeyboardModifier.ControlModifier

    async def scenario(user):
        await asyncio.to_thread(shop.say, STUBS, FONTS, TAGS)
        view = user.goes_to("review")
        await until(view.rows.hasFocus)
        press(Qt.Key.Key_D, control)
        press(Qt.Key.Key_Down)
        press(Qt.Key.Key_Tab)
        press(Qt.Key.Key_Space)
        press(Qt.Key.Key_Down)
        press(Qt.Key.Key_K, control)
        answered = [(TAGS, "Dismissed"), (FONTS, "Kept"), (STUBS, "Kept")]
        await until(lambda: badges(view.rows) == answered)
        press(Qt.Key.Key_Z, control)
        await until(lambda: (STUBS, "Dismissed") in badges(view.rows))
        assert shop.rules() == ["never-vendor-the-icon-fonts"]

    play(scenario)


def test_an_answer_hits_the_chosen_row_however_the_list_changes(shop, play, monkeypatch):
    may_answer, review = threading.Event(), UpkeepCalls.review

    def slow_review(*arguments):
        may_answer.wait()
        return review(*arguments)

    async def scenario(user):
        await asyncio.to_thread(shop.say, STUBS, FONTS)
        view = user.goes_to("review")
        await until(lambda: len(view.rows.rows) == 2)
        click_row(view.rows, FONTS)
        await asyncio.to_thread(shop.client.upkeep.review, {}, view.rows.key, "dismiss")
        await user.sees("No longer suggested")
        press(Qt.Key.Key_K, Qt.KeyboardModifier.ControlModifier)
        assert badges(view.rows) == [(FONTS, "Settled"), (STUBS, "Suggested")]

        click_row(view.rows, STUBS)
        await asyncio.to_thread(shop.say, TAGS)
        await until(lambda: view.rows.rows[0].title == TAGS)
        monkeypatch.setattr(UpkeepCalls, "review", slow_review)
        await user.presses("Keep")
        click_row(view.rows, TAGS)
        may_answer.set()
        await until(lambda: badges(view.rows) == [(TAGS, "Suggested"), (STUBS, "Kept")])
        assert shop.rules() == ["always-regenerate-the-protobuf-stubs"]

    play(scenario)


def test_a_chosen_finding_that_goes_does_not_give_way_to_a_suggestion(shop, play):
    async def scenario(user):
        await asyncio.to_thread(shop.say, STUBS)
        await asyncio.to_thread(shop.contradict)
        view = user.goes_to("review")
        await until(lambda: len(view.rows.rows) == 2)
        click_row(view.rows, view.rows.rows[1].title)
        await asyncio.to_thread(shop.client.pages.delete, SHOP, "notes/a.md")
        await user.sees("no longer found")
        assert not view.suggestion.isVisible() and not view.finding.isEnabled()

    play(scenario)


def test_evidence_stays_text_and_goes_with_a_purge(shop, play):
    rule = "Always wrap <b>prices</b> in spans"

    async def scenario(user):
        player = await asyncio.to_thread(shop.say, rule)
        view = user.goes_to("review")
        await user.presses("Dismiss")
        await user.sees("You can still keep it")
        assert "<b>prices</b>" in view.suggestion.reader.toPlainText()
        formats = {each.textFormat() for each in view.findChildren(QLabel)}
        assert formats == {Qt.TextFormat.PlainText}

        await asyncio.to_thread(shop.purge, player)
        await user.sees("Nothing to review")

    play(scenario)


def test_evidence_has_no_link_or_image(application):
    reader, url = Reader("Evidence"), "https://example.invalid/x"
    reader.show_markdown(f"[a]({url}) <{url}> ![b]({url}) [c]\n\n[c]: {url}", with_links=False)
    assert "<a " not in reader.toHtml() and "<img" not in reader.toHtml()
    assert reader.toPlainText().count(url) == 4


def test_suggestions_are_asked_for_only_while_they_are_shown(shop, play, monkeypatch):
    asked, suggestions = [], KnowledgeCalls.suggestions

    def counted(calls, where):
        if calls is not shop.client.knowledge:
            asked.append(where)
        return suggestions(calls, where)

    monkeypatch.setattr(KnowledgeCalls, "suggestions", counted)

    async def scenario(user):
        view, heard = user.goes_to("review"), []
        user.context.updater.received.connect(lambda message: heard.append(message["topic"]))
        await user.sees("Nothing to review")
        leaving = {STUBS: user.app.window.showMinimized, FONTS: lambda: user.goes_to("search")}
        for rule, leave in leaving.items():
            leave()
            await asyncio.to_thread(shop.say)  # A question that was on its way gets there.
            asked.clear()
            heard.clear()
            await asyncio.to_thread(shop.say, rule)
            await until(lambda: "suggestion" in heard)
            assert not asked
            user.goes_to("review")
            await until(lambda rule=rule: (rule, "Suggested") in badges(view.rows))

    play(scenario)


def test_what_a_session_is_told_appears_live_and_opens(shop, play, opened):
    def teach():
        shop.say("Never silence warnings in this repo")
        shop.write("decisions/limits.md", "# Token buckets for rate limits\n\nThey allow bursts.")
        shop.write("gotchas/calc.md", "# Adding <b>subtracts</b>\n\nSee `calc.py`.")
        earlier = shop.player()
        earlier.prompt("Look over the pull request")
        earlier.run("gh pr diff 12 --stat", NO_STAT, 1)
        earlier.run("gh pr diff 12 --name-only", "calc.py")
        earlier.reply()
        earlier.end()
        shop.suggested()

    async def scenario(user):
        await asyncio.to_thread(teach)
        view, codex = user.goes_to("activity"), shop.player("codex")
        rows = view.told.rows

        async def is_told(moment, act, *arguments):
            await asyncio.to_thread(act, *arguments)
            await asyncio.to_thread(codex.run, "ls")  # Prints what came too late for that hook.
            await until(lambda: rows.rows and rows.rows[0].detail == moment)

        await is_told("At the start", codex.start)
        await is_told("At a prompt", codex.prompt, "Replace the token buckets with a window")
        await is_told("At a failure", codex.run, "gh pr diff 3 --stat", NO_STAT, 1)
        await is_told("At an edit", codex.edit, "calc.py")
        assert badges(rows)[0] == ("Adding <b>subtracts</b>", "Gotcha")

        click_row(rows, "Token buckets for rate limits")
        press(Qt.Key.Key_Return)
        await user.presses("Open")
        await until(lambda: len(opened) == 2)
        assert set(opened) == {shop.sandbox.folder.wiki / "default/shop/decisions/limits.md"}

        await asyncio.to_thread(shop.client.pages.delete, SHOP, "decisions/limits.md")
        await until(lambda: ("A page since deleted or moved", "Gone") in badges(rows))

        click_row(view.rows, "Tidy up the invoice module")
        await user.sees("No pages.")

    play(scenario)


def test_a_purged_session_leaves_the_feed(shop, play):
    async def scenario(user):
        player = await asyncio.to_thread(shop.say)
        view = user.goes_to("activity")
        await until(lambda: view.rows.rows)
        await asyncio.to_thread(shop.purge, player)
        await user.sees("Nothing has been captured yet")
        assert not view.rows.rows

    play(scenario)


def test_recall_has_one_state_in_the_tray_the_settings_and_the_command(sandbox, play):
    async def scenario(user):
        view, menu = user.goes_to("settings"), user.app.tray.contextMenu()
        (switch,) = [each for each in view.findChildren(Switch) if each.accessibleName() == RECALL]

        def item():
            return next(action for action in menu.actions() if action.text() == RECALL)

        async def everywhere(enabled):
            await until(lambda: switch.isChecked() == item().isChecked() == enabled)
            assert await asyncio.to_thread(sandbox.json, "recall", "status") == {"enabled": enabled}

        await everywhere(True)
        await user.presses(RECALL)
        await everywhere(False)
        menu.show()
        QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(item()).center())
        await everywhere(True)
        await asyncio.to_thread(sandbox.cli, "recall", "off")
        await everywhere(False)

    play(scenario)
