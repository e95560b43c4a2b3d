"""Links that sign a browser in to the web view, which is in `api.web`."""

from typing import Annotated

from fastapi import Body, Request

from ai_memory.api.dependencies import AccessDep
from ai_memory.api.route import Routed, RoutePolicy, Who, new_router
from ai_memory.api.sign_in import is_web_path
from ai_memory.contract.pages import WebLink
from ai_memory_hooks.errors import UserError

SIGN_IN = "/web/sign-in"

router = new_router()


@router.post("/api/web/link")
@RoutePolicy(Who.MEMBER, Routed.RELAY)
def new_link(
    request: Request, access: AccessDep, to: Annotated[str, Body(embed=True)] = "/web"
) -> WebLink:
    """A link that signs one browser in, and then leads `to` a place in the web view."""
    if not is_web_path(to) or len(to) > 2000:
        raise UserError("A link can lead only into the web view.", remedy="Start `to` with /web.")
    code = access.sign_in.new_code(request.state.digest, to)
    return {"url": f"{str(request.base_url).rstrip('/')}{SIGN_IN}?code={code}"}
