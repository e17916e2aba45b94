/** What a shared hub asks of the web app that it serves on the same port. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';

export interface WebAppContext {
  /** Where this very replica answers, for calls from inside its process. */
  ownUrl: string;
  /** Where people reach the hub, if that is not what a request's `Host` says. */
  publicUrl: string | undefined;
  log: (line: string) => void;
}

/** Gets every request and upgrade whose path is neither `/health` nor under `/api/`. */
export interface WebApp {
  answer(request: IncomingMessage, response: ServerResponse): Promise<void>;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  close(): Promise<void>;
}
