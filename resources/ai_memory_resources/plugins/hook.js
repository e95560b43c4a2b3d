// Written by ai-memory setup, which overwrites it.
// Each event goes to the ai-memory hook, which applies capture policy and redaction.
import { spawn } from "node:child_process";

const HOOKS = __HOOKS__;

let lastSent = Promise.resolve("");

// Resolves to the text that the hook has for the model. Keeps events in order, and never rejects.
function send(moment, payload) {
  lastSent = lastSent.then(() => runHook(HOOKS[moment], payload)).catch(() => "");
  return lastSent;
}

function runHook(command, payload) {
  if (!command) return "";
  const input = JSON.stringify(payload);
  return new Promise((resolve, reject) => {
    const hook = start(command).on("error", reject);
    let text = "";
    hook.stdout.on("data", (chunk) => (text += chunk));
    hook.on("close", () => resolve(text.trim()));
    hook.stdin.end(input);
  });
}

function start([program, ...args]) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  child.stdin?.on("error", () => {});
  child.stdout?.setEncoding("utf8");
  return child;
}

function textOf(content) {
  if (!Array.isArray(content)) return content ?? "";
  const typed = content.filter((part) => part.type === "text" && !part.synthetic);
  return typed.map((part) => part.text).join("\n");
}

function joined(...texts) {
  return texts.filter(Boolean).join("\n\n");
}
