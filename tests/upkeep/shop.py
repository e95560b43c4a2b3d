"""A checkout and its project, with shorthand for what these tests do to them."""

import os
import time

from ai_memory.projects.project import GLOBAL
from ai_memory.search.query import Query
from tests.support.agents import Player

MISSING_YAML = "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'"


def source(name, lines=20):
    return "".join(f"def {name}_{number}(): return {number}\n" for number in range(lines))


class Shop:
    def __init__(self, sandbox, engine, name="shop"):
        self.sandbox, self.engine = sandbox, engine
        self.repo = sandbox.repo(name)
        self.project = engine.projects.resolve(str(self.repo), remember=True).project
        self.scope = {"cwd": str(self.repo)}

    def git(self, *args):
        return self.sandbox.git(self.repo, *args)

    def commit(self, files=None):
        for name, text in (files or {}).items():
            (self.repo / name).parent.mkdir(parents=True, exist_ok=True)
            (self.repo / name).write_text(text)
        self.git("add", "-A")
        self.git("commit", "-qm", "Change")

    def write(self, path, body, **meta):
        page = self.engine.wiki.write(self.project, path, body, author="user", meta=meta)
        self.engine.upkeep.catch_up()
        return page

    def read(self, path):
        return self.engine.wiki.read(self.project, path)

    def touch(self, name):
        """File times are coarse, and a test is quick."""
        os.utime(self.repo / name, (time.time() + 1, time.time() + 1))

    def search(self, text, **options):
        self.engine.upkeep.catch_up()
        return self.engine.search.search(
            Query(text=text, projects=(self.project, GLOBAL), **options)
        )

    def found(self, text):
        return [hit.path for hit in self.search(text)]

    def lint(self):
        findings = self.engine.upkeep.lint(self.project)
        return [(each.kind, *sorted(page.path for page in each.pages)) for each in findings]

    def player(self, agent="claude-code"):
        return Player(self.engine, self.repo, agent)

    def say(self, prompt, edit=None):
        """A whole session. Returns its player, with its `greeting`."""
        player = self.player()
        player.greeting = player.start()
        player.prompt(prompt)
        if edit:
            player.edit(edit)
        player.reply()
        player.end()
        self.engine.upkeep.catch_up()
        return player

    def fix(self, output=MISSING_YAML, file="requirements.txt", prompt="Make the importer run"):
        player = self.player()
        player.start()
        player.prompt(prompt)
        player.run("python importer.py", output, 1)
        player.edit(file)
        player.run("python importer.py", "done", 0)
        self.commit()
        player.reply()
        player.end()
        self.engine.upkeep.catch_up()
        return player
