// Only a prompt's context names the workspace, so a session starts with its first prompt.
const workspaces = new Map();

function report(moment, { sessionId }, fields) {
  const cwd = workspaces.get(sessionId);
  return cwd ? send(moment, { session_id: sessionId, cwd, ...fields }) : Promise.resolve("");
}

export default {
  id: "ai-memory",
  name: "ai-memory",
  register(api) {
    api.on("before_prompt_build", async ({ prompt, messages }, context) => {
      if (context.sessionKey?.includes(":subagent:")) return undefined;
      const isFirst = !workspaces.has(context.sessionId);
      workspaces.set(context.sessionId, context.workspaceDir);
      const source = messages?.length ? "resume" : "startup";
      const greeting = isFirst && (await report("session-start", context, { source }));
      const text = joined(greeting, await report("user-prompt-submit", context, { prompt }));
      return text ? { prependContext: text } : undefined;
    });

    api.on("after_tool_call", async ({ toolName, toolCallId, params, result, error }, context) => {
      await report(error ? "post-tool-use-failure" : "post-tool-use", context, {
        tool: toolName,
        callID: toolCallId,
        args: params,
        output: textOf(result?.content),
        exit_code: result?.details?.exitCode,
        error,
      });
    });

    api.on("agent_end", async ({ messages, error }, context) => {
      const last = messages?.findLast(({ role }) => role === "assistant");
      const fields = { last_assistant_message: error ?? textOf(last?.content) };
      await report(error ? "stop-failure" : "stop", context, fields);
    });

    api.on("session_end", async (event) => {
      await report("session-end", event, {});
      workspaces.delete(event.sessionId);
    });
  },
};
