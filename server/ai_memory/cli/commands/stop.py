import typer

from ai_memory.cli.common import Panel, data_folder
from ai_memory.client import stop_server

PANEL = Panel.SERVER
app = typer.Typer()


@app.command()
def stop() -> None:
    """Stop the server. Hooks go on capturing, and the next one that needs it starts it again."""
    print("The server has stopped." if stop_server(data_folder().root) else "No server is running.")
