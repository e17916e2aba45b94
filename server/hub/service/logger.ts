/** A shared hub's log: one JSON object a line. */
import type { Writable } from 'node:stream';
import { requestIds, type Log } from '../refusal.ts';

export type Logger = (level: 'info' | 'warn' | 'error', event: string, fields?: object) => void;

/** Nothing logs a credential on purpose. This catches one that a client has put in a path. */
const CREDENTIAL = /band_[au]_[\w-]+|eyJ[\w-]*\.[\w-]+\.[\w-]*/g;

const UNREAD_BYTES = 8 * 1024 * 1024;

function jsonLogger(write: (line: string) => void): Logger {
  return (level, event, fields) => {
    const entry = {
      time: new Date().toISOString(),
      level,
      event,
      request_id: requestIds.getStore(),
      ...fields,
    };
    const line = JSON.stringify(entry, (_key, value: unknown) =>
      typeof value === 'string' ? value.replace(CREDENTIAL, '[hidden]') : value,
    );
    write(`${line}\n`);
  };
}

/** A reader that has stalled costs lines, which are counted, and not the hub's memory. */
export function streamLogger(stream: Writable, mostUnread = UNREAD_BYTES): Logger {
  const write = jsonLogger((line) => stream.write(line));
  let dropped = 0;
  stream.on('drain', () => {
    if (dropped > 0) write('warn', 'log_dropped', { request_id: undefined, lines: dropped });
    dropped = 0;
  });
  return (...entry) => {
    if (stream.writableLength > mostUnread) dropped++;
    else write(...entry);
  };
}

/** For the code that both hubs share, which logs a sentence when something has gone wrong. */
export function faultLog(logger: Logger): Log {
  return (message) => logger('error', 'fault', { message });
}
