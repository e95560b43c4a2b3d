import os
from pathlib import Path
from typing import Annotated

import typer

from ai_memory.cli.common import JsonFlag, Panel, client, report
from ai_memory.common.text import count

PANEL = Panel.UPKEEP
app = typer.Typer()


@app.command()
def backup(
    to: Annotated[Path, typer.Option(metavar="FILE", help="The .tar.gz to write.")],
    as_json: JsonFlag = False,
) -> None:
    """Archive pages, history, sessions, handoffs and users. The server can go on running."""
    answer = client().request("POST", "/api/backup", {"to": os.path.abspath(to)}, timeout=None)
    held = f"{count(answer['pages'], 'page')} and {count(answer['sessions'], 'session')}"
    lines = [f"Wrote {answer['files']:,} files to {answer['file']}, and checked its {held}."]
    for link in answer["left_out"]:
        lines.append(f"Left out: {link}, a link to nothing that can be backed up.")
    report(as_json, answer, "\n".join(lines))
