/**
 * `band notify`, bundled on its own: records the hook event on standard input below `$BAND_HOME`.
 * Claude Code waits for it, shows its errors and gives its output to the model, so it is quick, silent and never fails.
 */
import type { Environment } from '../coding-agent.ts';
import { type HookEvent, recordEvent } from './events.ts';
import { RunReports } from './reports.ts';

const SILENCE_MS = 500;
const DEADLINE_MS = 1000;
const KEPT_BYTES = 1024 * 1024;
/** The fields of any length, which Claude Code writes after those that matter here. */
const LONG_FIELD = /,\s*"(?:prompt|tool_input|tool_response|last_assistant_message)"\s*:/;

const kept: Buffer[] = [];
let keptBytes = 0;

process.on('uncaughtException', () => process.exit(0));
if (process.stdin.isTTY) process.exit(0);

// On a busy machine a timer can be due before waiting input has been read, so that gets one more turn.
const silence = setTimeout(() => {
  const before = kept.length;
  setImmediate(() => kept.length === before && finish());
}, SILENCE_MS);
setTimeout(() => setImmediate(finish), DEADLINE_MS);

// Even what is ignored is read to its end, since Claude Code reports a hook that hangs up on it.
process.stdin.on('end', finish).on('data', (chunk: Buffer) => {
  silence.refresh();
  if (keptBytes > KEPT_BYTES) return;
  kept.push(chunk);
  keptBytes += chunk.length;
});

function finish(): void {
  const environment = process.env as Environment;
  const { BAND_HOME, BAND_SESSION } = environment;
  if (BAND_HOME && !BAND_SESSION) recordEvent(new RunReports(BAND_HOME), parseKept(), environment);
  process.exit(0);
}

/** Throws on anything but an event, which ends the process like any other failure. */
function parseKept(): HookEvent {
  const text = Buffer.concat(kept).toString().trimStart();
  try {
    return JSON.parse(text) as HookEvent;
  } catch {
    // It was too long to keep or too slow to wait for, and its start says enough.
    return JSON.parse(`${text.slice(0, Math.max(0, text.search(LONG_FIELD)))}}`) as HookEvent;
  }
}
