from typing import Annotated

import typer

from ai_memory.cli.admin import ServerOption, administer
from ai_memory.cli.common import JsonFlag, Panel, report
from ai_memory.common.json_object import Json

PANEL = Panel.TEAM
app = typer.Typer(help="Manage the people who share this server.", no_args_is_help=True)


@app.command()
def add(name: str, server: ServerOption = None, as_json: JsonFlag = False) -> None:
    """Add a user, and print their key once."""
    _show_key(as_json, administer(server, "users", {"name": name}))


@app.command()
def key(name: str, server: ServerOption = None, as_json: JsonFlag = False) -> None:
    """Give a user another key, such as for a second machine."""
    _show_key(as_json, administer(server, "keys", {"name": name}))


@app.command()
def revoke(
    name: str,
    key_id: Annotated[str | None, typer.Option("--key", help="Only the key with this id.")] = None,
    server: ServerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Revoke a user's keys, at once. What they wrote stays."""
    answer = administer(server, "keys/revoke", {"name": name, "key_id": key_id})
    report(as_json, answer, f"Revoked: {', '.join(answer['revoked']) or 'no key was in use'}.")


@app.command("list")
def list_users(server: ServerOption = None, as_json: JsonFlag = False) -> None:
    """List users, with the ids of their keys."""
    answer = administer(server, "users")
    rows = [
        f"{user['name']:<16} {', '.join(_keys_in_use(user)) or 'no key'}"
        for user in answer["users"]
    ]
    report(
        as_json, answer, "\n".join(rows) or "No users yet. Add one with `ai-memory user add NAME`."
    )


def _keys_in_use(user: Json) -> list[str]:
    return [key["id"] for key in user["keys"] if not key["revoked"]]


def _show_key(as_json: bool, answer: Json) -> None:
    text = (
        f"The key of {answer['name']}, which cannot be shown again:\n\n  {answer['key']}\n\n"
        "They enter it after `ai-memory server add NAME URL`."
    )
    report(as_json, answer, text)
