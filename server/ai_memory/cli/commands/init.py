import typer

from ai_memory.cli.common import JsonFlag, Panel, prepared_folder, report
from ai_memory.storage.credentials import ensure_token, token_place

PANEL = Panel.START
app = typer.Typer()


@app.command()
def init(as_json: JsonFlag = False) -> None:
    """Create the data folder and the token. No agent is touched."""
    folder = prepared_folder()
    storage = ensure_token(folder)
    text = f"The data folder is {folder.root}.\nThe token is {token_place(folder)}."
    report(as_json, {"data_dir": str(folder.root), "token": storage}, text)
