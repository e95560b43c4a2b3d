// OpenCode has no start event on resume, so a session starts with its first prompt.
class Session {
  context = "";
  lastMessage = "";
  summaries = new Set();
  source = "resume";
  isChild = false;
  isStarted = false;
  isInTurn = false;

  constructor(id, cwd) {
    this.place = { session_id: id, cwd };
  }

  report(moment, fields) {
    return this.isStarted ? send(moment, { ...this.place, ...fields }) : Promise.resolve("");
  }

  async prompt(prompt) {
    // A subagent's session neither takes a handoff nor leaves one.
    if (this.isChild) return;
    const isFirst = !this.isStarted;
    Object.assign(this, { isStarted: true, isInTurn: true, lastMessage: "" });
    const greeting = isFirst && (await this.report("session-start", { source: this.source }));
    const notice = await this.report("user-prompt-submit", { prompt });
    this.context = joined(this.context, greeting, notice);
  }

  // A summary is written like any other message, and only its message's id tells it apart.
  said(text, messageID) {
    if (this.summaries.has(messageID)) return this.report("post-compaction", { compact_summary: text });
    if (text === this.lastMessage) return undefined;
    this.lastMessage = text;
    return this.report("assistant-message", { last_assistant_message: text });
  }

  tool({ error, ...fields }) {
    return this.report(error ? "post-tool-use-failure" : "post-tool-use", { ...fields, error });
  }

  // A turn that fails also goes idle, and only its first ending is true.
  endTurn(moment, error) {
    if (!this.isInTurn) return undefined;
    this.isInTurn = false;
    return this.report(moment, error ? { error } : { last_assistant_message: this.lastMessage });
  }

  end() {
    const sent = this.report("session-end", {});
    this.isStarted = false;
    return sent;
  }
}

const sessions = new Map();

function sessionFor(id, cwd) {
  if (!sessions.has(id)) sessions.set(id, new Session(id, cwd));
  return sessions.get(id);
}

function endSessionsIn(cwd) {
  const ending = [...sessions.values()].filter((session) => !cwd || session.place.cwd === cwd);
  return Promise.all(ending.map((session) => session.end()));
}

// `opencode run` puts quotes around a prompt that has spaces.
function unquoted(prompt) {
  const quoted = process.argv.includes("run") && /^"(.* .*)"$/s.exec(prompt);
  return quoted ? quoted[1].replaceAll('\\"', '"') : prompt;
}

async function version1({ directory }) {
  const sessionOf = (id) => sessionFor(id, directory);
  const onEvent = {
    "session.created": (session, { info }) =>
      Object.assign(session, { source: "startup", isChild: Boolean(info.parentID) }),
    "message.updated": (session, { info }) => {
      if (info.role === "assistant" && info.summary === true) session.summaries.add(info.id);
    },
    "message.part.updated": (session, { part }) => {
      const isSaid = part.type === "text" && part.time?.end && !part.synthetic;
      if (isSaid) return session.said(part.text, part.messageID);
      if (part.type !== "tool" || part.state.status !== "error") return undefined;
      const { input, error } = part.state;
      return session.tool({ tool: part.tool, callID: part.callID, args: input, error });
    },
    "session.error": (session, { error }) =>
      error?.name === "MessageAbortedError"
        ? session.endTurn("interrupt")
        : session.endTurn("stop-failure", error?.data?.message ?? error?.name ?? "API error"),
    "session.idle": (session) => session.endTurn("stop"),
    "session.deleted": (session) => session.end(),
  };
  return {
    event: async ({ event: { type, properties } }) => {
      const { sessionID, part, info } = properties ?? {};
      const id = sessionID ?? part?.sessionID ?? info?.sessionID ?? info?.id;
      if (id && onEvent[type]) await onEvent[type](sessionOf(id), properties);
    },
    "chat.message": ({ sessionID }, { parts }) =>
      sessionOf(sessionID).prompt(unquoted(textOf(parts))),
    "tool.execute.after": ({ sessionID, ...call }, result) =>
      sessionOf(sessionID).tool({ ...call, output: result?.output, exit_code: result?.metadata?.exit }),
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const context = sessions.get(sessionID)?.context;
      if (context) system.push(context);
    },
    dispose: () => endSessionsIn(directory),
  };
}

async function version2(host) {
  if (!host.session?.hook) return undefined;
  await host.session.hook("prompt", async ({ sessionID, prompt }) => {
    if (!sessions.has(sessionID)) {
      const found = await host.session.get({ sessionID }).catch(() => undefined);
      const info = found?.data ?? found;
      // One service runs every project, so its own folder says nothing.
      if (!info?.location?.directory) return;
      const session = sessionFor(sessionID, info.location.directory);
      Object.assign(session, { source: "startup", isChild: Boolean(info.parentID) });
    }
    await sessions.get(sessionID).prompt(prompt?.text);
  });
  await host.session.hook("context", ({ sessionID, system }) => {
    const text = sessions.get(sessionID)?.context;
    if (text) system.push({ type: "text", text });
  });
  await host.tool.hook("execute.after", ({ sessionID, tool, id, input, status, result, error }) =>
    sessions.get(sessionID)?.tool({
      tool,
      callID: id,
      args: input,
      output: textOf(result?.content),
      exit_code: result?.metadata?.exit,
      error: status === "error" ? (error?.message ?? "The tool failed") : undefined,
    }),
  );
  const onEvent = {
    "session.text.ended": (session, { text }) => session.said(text),
    "session.execution.succeeded": (session) => session.endTurn("stop"),
    "session.execution.interrupted": (session) => session.endTurn("interrupt"),
    "session.execution.failed": (session, { error }) =>
      session.endTurn("stop-failure", error?.message ?? "API error"),
    "session.deleted": (session) => session.end(),
  };
  const unloading = new AbortController();
  const follow = async () => {
    for await (const { type, data } of host.event.subscribe({ signal: unloading.signal })) {
      const session = sessions.get(data?.sessionID);
      if (session) await onEvent[type]?.(session, data);
    }
  };
  follow().catch(() => {});
  return () => {
    unloading.abort();
    return endSessionsIn(host.location?.directory);
  };
}

export default { id: "ai-memory", server: version1, setup: version2 };
