"""Tools that check pages. Purging is not among them: it takes a person."""

from ai_memory.api.mcp.caller import ToolCaller
from ai_memory.api.mcp.tool import Effect, InProject, tool
from ai_memory.common.json_object import Json

_MOST_LISTED = 30


@tool(Effect.READS, recalls=True)
def memory_lint(caller: ToolCaller, args: InProject) -> Json:
    """List contradictions, duplicates, stale pages and broken links."""
    project = caller.project(args.workspace, args.project)
    findings = caller.engine.upkeep.lint(project)
    listed = [
        {
            "id": each.id,
            "kind": each.kind,
            "message": each.message,
            "pages": {page.path: page.quote or page.title for page in each.pages[:_MOST_LISTED]},
        }
        for each in findings[:_MOST_LISTED]
    ]
    return {"scope": project.scope, "findings": listed, "total": len(findings)}


TOOLS = (memory_lint,)
