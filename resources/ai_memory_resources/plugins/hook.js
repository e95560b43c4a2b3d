// Written by ai-memory setup, which overwrites it.
// Each event goes to the ai-memory hook, which applies capture policy and redaction.
import { spawn } from "node:child_process";

const HOOKS = __HOOKS__;

let lastSent = Promise.resolve("");

// Resolves to the text that the hook has for the model. Keeps events in order, and never rejects.
function send(moment, payload) {
  lastSent = lastSent.then(() => (HOOKS[moment] ? run(HOOKS[moment], payload) : "")).catch(() => "");
  return lastSent;
}

function run([program, ...args], message) {
  const input = `${JSON.stringify(message)}\n`;
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    let printed = "";
    child.on("error", reject).on("close", () => resolve(printed.trim()));
    child.stdout.setEncoding("utf8").on("data", (chunk) => (printed += chunk));
    child.stdin.on("error", reject).end(input);
  });
}

function textOf(content) {
  if (!Array.isArray(content)) return content ?? "";
  const typed = content.filter((part) => part.type === "text" && !part.synthetic);
  return typed.map((part) => part.text).join("\n");
}

function joined(...texts) {
  return texts.filter(Boolean).join("\n\n");
}
