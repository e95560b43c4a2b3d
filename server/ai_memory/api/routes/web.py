"""Signing in to the web view, and its two static files. Its screens are in `api.web`."""

from importlib.resources import files
from typing import Annotated

from fastapi import Body, FastAPI, Request, Response
from fastapi.responses import RedirectResponse

from ai_memory.api.route import new_router
from ai_memory.api.web import screens
from ai_memory.api.web.responses import web_router
from ai_memory.api.web.sign_in import VISIT_SECONDS, SignIn, is_web_path
from ai_memory.contract.pages import WebLink
from ai_memory_hooks.errors import UserError

SIGN_IN = "/web/sign-in"

router = new_router()
_web = web_router()


def install(app: FastAPI) -> None:
    # Named after the run, so that two servers on one host do not sign each other out.
    app.state.sign_in = SignIn(f"ai-memory-{app.state.access.run_id}", app.state.access.user_with)
    app.state.access.open_paths.add(SIGN_IN)
    app.state.access.also_accept.append(app.state.sign_in.accepts)
    app.include_router(_web)
    app.include_router(screens.router)


@router.post("/api/web/link")
def new_link(request: Request, to: Annotated[str, Body(embed=True)] = "/web") -> WebLink:
    """A link that signs one browser in, and then leads `to` a place in the web view."""
    if not is_web_path(to) or len(to) > 2000:
        raise UserError("A link can lead only into the web view.", remedy="Start `to` with /web.")
    code = request.app.state.sign_in.new_code(request.state.digest, to)
    return {"url": f"{str(request.base_url).rstrip('/')}{SIGN_IN}?code={code}"}


@_web.get("/sign-in")
def sign_in(request: Request, code: str = "") -> Response:
    visit, destination = request.app.state.sign_in.redeem(code)
    response = RedirectResponse(destination, 303)
    response.set_cookie(
        request.app.state.sign_in.cookie,
        visit,
        max_age=VISIT_SECONDS,
        path="/web",
        secure=request.url.scheme == "https",
        httponly=True,
    )
    return response


@_web.get("/style.css")
def style() -> Response:
    return Response(_resource("web/style.css"), media_type="text/css")


@_web.get("/icon.svg")
def icon() -> Response:
    return Response(_resource("icons/app.svg"), media_type="image/svg+xml")


def _resource(path: str) -> bytes:
    return files("ai_memory_resources").joinpath(path).read_bytes()
