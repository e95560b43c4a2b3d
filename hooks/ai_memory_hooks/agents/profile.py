"""What we know of an agent, as data.

The hook imports this on every event, so these are plain classes: dataclasses, enum and typing
would together triple its start-up time.
"""


class Moment:
    """What an agent's event means. These are the values of `hook --event`."""

    START = "session-start"
    PROMPT = "user-prompt-submit"
    TOOL = "post-tool-use"
    TOOL_FAILED = "post-tool-use-failure"
    STOP = "stop"
    API_ERROR = "stop-failure"
    INTERRUPT = "interrupt"
    COMPACTED = "post-compaction"
    END = "session-end"


class Family:
    """What a tool does."""

    SHELL = "shell"
    READ = "read"
    EDIT = "edit"
    PATCH = "patch"  # An edit whose paths are inside a patch.
    SEARCH = "search"
    PLAN = "plan"  # Gives the whole plan.
    TASK = "task"  # Adds or changes one item of the plan.
    OTHER = "other"


class Reply:
    """What a hook prints."""

    def __init__(
        self,
        *,
        template: str | None,
        moments: tuple[str, ...] = (Moment.START, Moment.PROMPT, Moment.TOOL, Moment.TOOL_FAILED),
        empty: str = "{}",
        lost_after_clear: bool = False,
    ) -> None:
        # JSON with $EVENT and $TEXT in place of two strings; None prints the bare text.
        self.template = template
        # When printed text reaches the model. With none, the agent never claims a handoff.
        self.moments = moments
        self.empty = empty
        # After `/clear` the start hook runs but its text is dropped, so the prompt hook gives it.
        self.lost_after_clear = lost_after_clear


HOOK_SPECIFIC_OUTPUT = '{"hookSpecificOutput":{"hookEventName":$EVENT,"additionalContext":$TEXT}}'

# Where a payload keeps each value: dotted paths, tried in order.
COMMON_FIELDS: dict[str, tuple[str, ...]] = {
    "session": ("session_id", "sessionId", "sessionID", "conversationId", "taskId"),
    "cwd": ("cwd", "directory", "workspace_roots.0", "workspaceRoots.0", "workspacePaths.0"),
    "transcript": ("transcript_path", "transcriptPath"),
    "source": ("source",),
    "reason": ("reason",),
    "subagent": ("agent_id",),
    "child_session": ("parent_session_id", "parentSessionId"),
    "prompt": ("prompt",),
    "reply": ("last_assistant_message", "prompt_response"),
    "summary": ("compact_summary", "summary"),
    "tool": ("tool_name", "toolName", "tool"),
    "call": ("tool_use_id", "callID"),
    "input": ("tool_input", "toolArgs", "args"),
    "output": ("tool_response", "tool_output", "output", "result"),
    "error": ("error", "error_message", "tool_response.error"),
    "exit_code": ("exit_code", "tool_response.exit_code", "tool_response.exitCode"),
    "cancelled": ("is_interrupt", "tool_response.interrupted"),
    "task": ("tool_input.taskId", "tool_response.task.id"),
}

# Keyed by the tool's name in lower case, without `_` and `-`.
COMMON_TOOLS: dict[str, str] = {
    name: family
    for family, names in {
        Family.SHELL: "bash shell powershell runshellcommand execcommand",
        Family.READ: "read readfile readmanyfiles view",
        Family.EDIT: "edit multiedit notebookedit write writefile replace create",
        Family.PATCH: "applypatch",
        Family.SEARCH: "grep grepsearch searchfilecontent glob ls listdirectory",
        Family.PLAN: "todowrite writetodos updateplan",
        Family.TASK: "taskcreate taskupdate",
    }.items()
    for name in names.split()
}


class Agent:
    def __init__(
        self,
        *,
        id: str,
        name: str,
        events: dict[str, str],
        reply: Reply,
        fields: dict[str, tuple[str, ...]] | None = None,
        tools: dict[str, str] | None = None,
        output_frame: str | None = None,
        exit_code: str | None = None,
        exit_code_in_transcript: bool = False,
        headless_arguments: tuple[str, ...] = (),
    ) -> None:
        self.id = id
        self.name = name
        # The agent's own event names, each with its Moment. We install a hook for each.
        self.events = events
        self.reply = reply
        self.fields = COMMON_FIELDS | (fields or {})
        self.tools = COMMON_TOOLS | (tools or {})
        # A pattern for what the agent adds around a command's output.
        self.output_frame = output_frame
        # A pattern whose group is the exit code, in that same text.
        self.exit_code = exit_code
        self.exit_code_in_transcript = exit_code_in_transcript
        self.headless_arguments = headless_arguments
