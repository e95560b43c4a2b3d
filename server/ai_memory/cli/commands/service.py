import sys
from typing import Annotated

import typer

from ai_memory.cli.common import JsonFlag, Panel, data_folder, report, say
from ai_memory.client import stop_server
from ai_memory.storage.credentials import ensure_token
from ai_memory_hooks.errors import UserError
from ai_memory_hooks.install.service import MANAGERS, Service, service_for

PANEL = Panel.SERVER
app = typer.Typer(help="Keep the server running without the app.", no_args_is_help=True)

ManagerOption = Annotated[
    str | None, typer.Option(help=f"One of {', '.join(MANAGERS)}. Else this platform's own.")
]


@app.command()
def install(
    manager: ManagerOption = None,
    only_print: Annotated[bool, typer.Option("--print", help="Only show the definition.")] = False,
    no_start: Annotated[bool, typer.Option("--no-start", help="Only write it.")] = False,
) -> None:
    """Run the server now, and whenever you log in."""
    folder, service = data_folder(), _service(manager)
    if only_print:
        sys.stdout.buffer.write(service.definition())
        return
    folder.prepare()
    ensure_token(folder)
    if not no_start:
        stop_server(folder.root)  # One that was started on demand holds the lock.
    service.install(start=not no_start)
    say(f"Wrote {service.path}." if no_start else f"Started the service in {service.path}.")


@app.command()
def status(manager: ManagerOption = None, as_json: JsonFlag = False) -> None:
    """Say whether the service is installed and running."""
    service = _service(manager)
    installed = service.is_installed()
    running = installed and service.is_running()
    state = {
        "manager": service.manager,
        "path": str(service.path),
        "installed": installed,
        "running": running,
    }
    text = f"The service in {service.path} is {'running' if running else 'not running'}."
    report(as_json, state, text if installed else "No service is installed.")


@app.command()
def uninstall(manager: ManagerOption = None) -> None:
    """Stop the service and remove it."""
    service = _service(manager)
    was_installed = service.is_installed()
    service.uninstall()
    say(f"Removed {service.path}." if was_installed else "No service is installed.")


def _service(manager: str | None) -> Service:
    if manager and manager.lower() not in MANAGERS:
        raise UserError(
            f"{manager!r} is not a service manager.", remedy=f"Use one of: {', '.join(MANAGERS)}."
        )
    return service_for(data_folder().root, manager and manager.lower())
