from pathlib import Path
from typing import Annotated

import typer
from filelock import FileLock, Timeout

from ai_memory import backup
from ai_memory.cli.common import JsonFlag, Panel, prepared_folder, report
from ai_memory_hooks.errors import ConflictError

PANEL = Panel.UPKEEP
app = typer.Typer()


@app.command()
def restore(
    archive: Annotated[Path, typer.Option("--from", metavar="FILE", help="What `backup` wrote.")],
    as_json: JsonFlag = False,
) -> None:
    """Unpack a backup into a data folder that holds no memory yet."""
    folder = prepared_folder()
    try:
        with FileLock(folder.lock, timeout=0):
            backup.restore(archive, folder)
    except Timeout:
        raise ConflictError(
            f"A server is running for {folder.root}.", remedy="End it with `ai-memory stop`."
        ) from None
    text = f"Restored into {folder.root}. A backup holds no token: `ai-memory init` makes one."
    report(as_json, {"data_dir": str(folder.root)}, text)
