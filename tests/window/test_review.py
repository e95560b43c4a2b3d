import asyncio

from ai_memory.client import Client
from tests.window.user import until


def test_a_finding_is_answered_and_the_answer_undone(sandbox, play):
    def write(path, body):
        Client(sandbox.folder.root).post(
            "/api/pages/write", {"path": path, "body": body}, project="shop"
        )

    async def scenario(user):
        view = user.goes_to("review")
        await user.sees("Nothing to review")
        for page in (("a", "# <b>Setup</b>\n\nUse npm."), ("b", "# Tools\n\nUse pnpm.")):
            await asyncio.to_thread(write, *page)
        await user.sees("“Use npm.”")
        await user.sees("<b>Setup</b>")
        await user.presses("Keep")
        await until(lambda: not view.rows.rows)
        await user.presses("Undo")
        await until(lambda: view.rows.rows)

    play(scenario)
