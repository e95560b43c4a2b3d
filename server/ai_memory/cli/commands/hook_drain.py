import typer

from ai_memory.cli.common import JsonFlag, Panel, client, report
from ai_memory.common.problem import Problem

PANEL = Panel.SERVER
app = typer.Typer()


@app.command()
def hook_drain(as_json: JsonFlag = False) -> None:
    """Store all that hooks have spooled, and commit its pages."""
    answer = client().post("/api/drain")
    for stuck in answer["problems"]:
        raise Problem(**stuck).as_error()
    set_aside = f" Files set aside as unreadable: {answer['set_aside']}." * bool(
        answer["set_aside"]
    )
    report(as_json, answer, f"The spool is drained.{set_aside}")
