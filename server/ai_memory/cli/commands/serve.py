import gc
import logging
import os
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated

import psutil
import typer
from filelock import FileLock, Timeout

from ai_memory.cli.common import Panel, prepared_folder
from ai_memory.client import Client
from ai_memory.common.git import drop_repository_variables
from ai_memory.storage.credentials import ensure_token
from ai_memory.storage.data_folder import DataFolder
from ai_memory.storage.logs import log_to
from ai_memory_hooks.connection import read_address
from ai_memory_hooks.errors import ConflictError, UserError
from ai_memory_hooks.program import is_bundled

PANEL = Panel.SERVER
app = typer.Typer()

# Long enough for a server that is stopping to let go.
_LOCK_SECONDS = 5
_RustFlag = Annotated[bool, typer.Option(hidden=True)]


@app.command()
def serve(
    bind: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Where to listen.")] = None,
    transport: Annotated[str, typer.Option(help="Only http. For stdio, use mcp-bridge.")] = "http",
    allowed_hosts: Annotated[
        list[str] | None, typer.Option("--allowed-host", help="A name that clients call it by.")
    ] = None,
    tls_cert: Annotated[Path | None, typer.Option(help="A PEM certificate chain.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its PEM key.")] = None,
    trusted_proxy: Annotated[str | None, typer.Option(help="A reverse proxy's address.")] = None,
    on_demand: Annotated[bool, typer.Option("--on-demand", help="Exit when idle.")] = False,
    supervised_by: Annotated[
        int | None, typer.Option(metavar="PID", help="Exit when idle once this process is gone.")
    ] = None,
    enable_web: _RustFlag = True,
    enable_api: _RustFlag = True,
) -> None:
    """Run the server in the foreground."""
    if transport != "http":
        raise UserError(
            "The server speaks only HTTP.", remedy="For stdio, use `ai-memory mcp-bridge`."
        )
    if not shutil.which("git"):
        raise UserError("git is not on the path, and the wiki needs it.", remedy="Install git.")
    drop_repository_variables()
    folder = prepared_folder()
    if on_demand and Client(folder.root, autostart=False).answers(timeout=1):
        return  # Waiting for the lock, this one would take over after an `ai-memory stop`.
    log_to(folder.log)
    supervisor = (
        psutil.Process(supervised_by)
        if supervised_by and psutil.pid_exists(supervised_by)
        else None
    )

    given = {
        "bind": bind,
        "allowed_hosts": allowed_hosts,
        "tls_cert": tls_cert,
        "tls_key": tls_key,
        "trusted_proxy": trusted_proxy,
    }

    def is_wanted() -> bool:
        if supervised_by:
            return supervisor is not None and supervisor.is_running()
        return not on_demand

    try:
        with FileLock(folder.lock, timeout=_LOCK_SECONDS):
            restarts = _serve(folder, given, is_wanted)
    except Timeout:
        address = read_address(str(folder.root))
        where = f" at {address['url']} (pid {address['pid']})" if address else ""
        raise ConflictError(
            f"A server is already running for {folder.root}{where}.",
            remedy="Use it, or end it with `ai-memory stop`.",
        ) from None
    except UserError as error:
        logging.getLogger(__name__).error("%s", error)
        raise
    if restarts:
        # The same pid, so that the app or service that supervises it notices nothing.
        arguments = sys.argv if is_bundled() else sys.orig_argv
        os.execv(sys.executable, [sys.executable, *arguments[1:]])


def _serve(folder: DataFolder, given: Mapping[str, object], is_wanted: Callable[[], bool]) -> bool:
    """With the lock held. True if the server is to start over, upgraded."""
    # Imported only now: a second server should give up before it spends a second on this.
    from ai_memory.api.binding import ServerSettings, listen
    from ai_memory.api.server import run_server
    from ai_memory.merging.merge import finish_merge
    from ai_memory.merging.plan import plan_file

    while True:
        finish_merge(folder)
        settings = ServerSettings.load(folder).model_copy(
            update={k: v for k, v in given.items() if v}
        )
        listeners = listen(settings)
        if listeners.is_beyond_loopback:
            ensure_token(folder)
        for note in listeners.notes if sys.stderr else ():
            print(f"Warning: {note}", file=sys.stderr)
        restarts = run_server(folder, listeners, settings, is_wanted, _announce)
        has_paused_to_merge = restarts and plan_file(folder).path.exists()
        if not has_paused_to_merge:
            return restarts
        gc.unfreeze()  # Lets the engine that has just closed be collected.


def _announce(url: str) -> None:
    logging.getLogger(__name__).info("Serving at %s", url)
    if sys.stdout:
        print(f"Serving at {url}", flush=True)
