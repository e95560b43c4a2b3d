from tests.support.agents import HookPlayer
from tests.upkeep.model_server import ModelServer
from tests.upkeep.traces import SECRET, places_holding


def test_the_commands_as_a_user_runs_them(sandbox):
    repo = sandbox.repo()

    def cli(*args, **options):
        return sandbox.cli(*args, cwd=repo, **options)

    for name, tool in (("a", "npm"), ("b", "pnpm")):
        cli("write-page", "--path", name, "--body", "-", stdin=f"Use {tool}.")
    listed = cli("lint", "--strict", check=False)
    assert (listed.returncode, 'a.md: "Use npm."' in listed.stdout) == (1, True)
    assert "contradicted by b.md" in cli("search", "npm").stdout
    assert "Marked default/shop/a.md" in cli("review", "keep", listed.stdout.split()[0]).stdout
    assert "a.md" in cli("review", "undo").stdout

    player = HookPlayer(sandbox, repo)
    player.prompt(f"I prefer tabs. Log in with {SECRET}.")
    player.end()
    assert cli("profile", "list").stdout == "style/indentation  I prefer tabs.\n"
    assert "default/shop" in cli("profile", "show", "indentation").stdout
    cli("profile", "forget", "indentation")

    model = ModelServer()
    model.script = [f'{{"items": [{{"kind": "gotcha", "title": "Login", "text": "{SECRET}"}}]}}']
    assert "dream setup" in cli("dream", "on", check=False).stderr
    cli("dream", "setup", "--model", "tiny", "--base-url", model.url)
    assert "Wrote default/shop/gotchas/login" in cli("dream", "distill").stdout
    model.close()
    assert "100 of 100,000 tokens" in cli("dream", "status").stdout

    assert "--yes" in cli("purge", "session", player.session_id, check=False).stderr
    assert "gotchas/login" in cli("purge", "session", player.session_id, "--yes").stdout
    assert places_holding(sandbox) == set()
