"""A checkout whose sessions teach things, with shorthand for what comes of that."""

import re
from contextlib import contextmanager

from ai_memory_hooks.capture.spool import Spool
from tests.upkeep.shop import Shop

NO_STAT = "unknown flag: --stat\n\nUsage:  gh pr diff [<number> | <url> | <branch>] [flags]"
_FROM_THE_WIKI = (
    "## What the user has asked for in",
    "## Commands that have",
    "## Rules and pinned",
)


class Learning(Shop):
    @contextmanager
    def session(self, agent="claude-code", task="Tidy up the invoice module"):
        player = self.player(agent)
        player.greeting = player.start()
        if task:
            player.turn(task)
        yield player
        player.end()
        self.engine.upkeep.catch_up()

    def tell(self, *prompts, agent="claude-code"):
        """A session in which these are said, after its task."""
        with self.session(agent) as player:
            for prompt in prompts:
                player.turn(prompt)
        return player

    def pages(self, folder=""):
        self.engine.upkeep.catch_up()
        found = self.engine.wiki.recent([self.project], 100, under=folder)
        return [page for page in found if page.get("topic")]

    def titles(self, folder=""):
        return sorted(page.title for page in self.pages(folder))

    def suggestions(self):
        self.engine.upkeep.catch_up()
        return [topic for _, topic in self.engine.upkeep.knowledge.suggestions(self.project)]

    def greeting(self, agent="codex"):
        """What a new session is told from the wiki, as opposed to from a handoff."""
        parts = re.split(r"(?m)^(?=## |=== )", self.player(agent).start())
        return "".join(part for part in parts if part.startswith(_FROM_THE_WIKI))

    def heard(self, player, told_at_once=""):
        """What its last hook printed, or would have if it had waited for the server."""
        self.engine.recording.catch_up()
        return told_at_once + Spool(str(self.engine.folder.root)).take_notice(player.key)

    def reminder(self, prompt, player=None):
        if not player:
            player = self.player("codex")
            player.start()
        return self.heard(player, player.prompt(prompt))

    def choose_cents(self):
        with self.session() as player:
            player.turn(
                "Let's use integer cents instead of floats for invoice totals, "
                "because floats round 2.675 down.",
                "billing/totals.py",
            )
        return player

    def meet_the_missing_flag(self):
        with self.session() as player:
            player.prompt("Look over the pull request")
            player.run("gh pr diff 12 --stat", NO_STAT, 1)
            player.run("gh pr diff 12 --name-only", "calc.py")
            player.reply()
        return player
