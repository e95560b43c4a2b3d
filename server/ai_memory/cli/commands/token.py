import typer

from ai_memory.cli.common import JsonFlag, Panel, prepared_folder, report
from ai_memory.storage.credentials import read_token, rotate_token, token_place

PANEL = Panel.SERVER
app = typer.Typer()


@app.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Print the bearer token, for programs that call the server over HTTP."""
    if context.invoked_subcommand is None:
        folder = prepared_folder()
        token = read_token(folder)
        report(as_json, {"token": token}, token)


@app.command()
def rotate() -> None:
    """Replace the token. The old one stops working at once."""
    folder = prepared_folder()
    rotate_token(folder)
    print(f"The new token is {token_place(folder)}.")
