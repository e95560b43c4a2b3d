from typing import Annotated

import typer

from ai_memory.cli.common import JsonFlag, Panel, client, report

PANEL = Panel.UPKEEP
app = typer.Typer(no_args_is_help=True, help="Your preferences, which follow you across projects.")

Name = Annotated[str, typer.Argument(help="From `ai-memory profile list`.")]
_NOTHING = 'No preferences yet. Tell an agent one, such as "I prefer pnpm".'


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List them, and those that wait for a second project."""
    answer = client().get("/api/profile")
    width = max((len(entry["name"]) for entry in answer["preferences"]), default=0)
    lines = [f"{e['name']:<{width}}  {e['text']}" for e in answer["preferences"]] or [_NOTHING]
    if candidates := answer["candidates"]:
        lines += ["", "Not yet shared by two projects:"]
        lines += [f"  {each['text']} ({each['project']})" for each in candidates]
    report(as_json, answer, "\n".join(lines))


@app.command()
def show(name: Name, as_json: JsonFlag = False) -> None:
    """Print one with its evidence."""
    entry = client().get("/api/profile/entry", name=name)
    report(as_json, entry, f"{entry['body']}\nEdit it in {entry['file']}")


@app.command()
def forget(name: Name, as_json: JsonFlag = False) -> None:
    """Remove one. It comes back only if you say it again."""
    entry = client().post("/api/profile/forget", {"name": name})
    report(as_json, entry, f"Forgot {entry['name']}.")
