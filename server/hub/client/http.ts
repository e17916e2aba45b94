/** Calls a hub over kept connections, and repeats only the calls that are safe to repeat. */
import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import * as z from 'zod';
import { limits } from '../../protocol/limits.ts';
import { LARGEST_PAGE } from '../wire/fields.ts';
import { WireError } from '../wire/shapes.ts';
import { HubError } from './hub.ts';

export const ANSWER_MILLISECONDS = 30_000;
const RETRY_MILLISECONDS = [0, 100, 500];

/** Below the five seconds after which the least patient servers close an idle connection. */
const FRESH_MILLISECONDS = 3000;

export interface Call {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  body?: object;
  /** Whether the hub ends up the same if it gets the call twice. A GET always is. */
  repeatable?: boolean;
}

export interface StreamedCall<Result> extends Omit<Call, 'body'> {
  headers?: Record<string, string>;
  /** Ends the request, or destroys it with the reason. */
  write(request: ClientRequest): void;
  read(response: IncomingMessage): Promise<Result>;
}

export class HubHttp {
  readonly url: string;
  private transport?: Promise<{ request: typeof http.request; pool: http.Agent }>;
  private readonly lastUsed = new WeakMap<Socket, number>();
  private readonly closing = new AbortController();

  constructor(
    url: string,
    readonly apiKey: string,
  ) {
    this.url = url.replace(/\/+$/, '');
  }

  /** Answers with the `data` of the hub's answer. */
  async data<Value>(schema: z.ZodType<Value>, call: Call): Promise<Value> {
    return checked(schema, checked(Envelope, await this.send(call)).data);
  }

  /** Follows the cursors of a list to its end. */
  async list<Item>(schema: z.ZodType<Item>, path: string): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | null = '';
    while (cursor !== null) {
      const search: string = `limit=${LARGEST_PAGE}&cursor=${encodeURIComponent(cursor)}`;
      const page: z.infer<typeof CursorPage> = checked(
        CursorPage,
        await this.send({ method: 'GET', path: `${path}?${search}` }),
      );
      items.push(...page.data.map((item) => checked(schema, item)));
      cursor = page.metadata.next_cursor;
    }
    return items;
  }

  /** Answers with the parsed body, if there is one. */
  async send(call: Call): Promise<unknown> {
    const body = call.body && Buffer.from(JSON.stringify(call.body));
    if (body && body.length > limits.frameBytes) {
      const message = `The request is over the limit of ${limits.frameBytes / 2 ** 20} MB. Send less at once.`;
      throw new HubError(413, 'body_too_large', message);
    }
    const repeatable = call.repeatable ?? call.method === 'GET';
    for (const pause of repeatable ? RETRY_MILLISECONDS : []) {
      try {
        return await this.exchange(call, body, true);
      } catch (error) {
        if (!isPassing(error)) throw error;
        await delay(pause, undefined, { signal: this.closing.signal }).catch(() => undefined);
      }
    }
    return this.exchange(call, body, repeatable);
  }

  /** One try, in which the caller writes the body and reads the answer. */
  async stream<Result>(call: StreamedCall<Result>): Promise<Result> {
    const { request, pool } = await (this.transport ??= loadTransport(this.url));
    if (this.closing.signal.aborted) throw closedError();
    if (!call.repeatable) this.dropStaleConnections(pool);
    try {
      const headers = { 'x-api-key': this.apiKey, ...call.headers };
      const options = { method: call.method, headers, agent: pool, timeout: ANSWER_MILLISECONDS };
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const outgoing = request(this.url + call.path, options, resolve).on('error', reject);
        outgoing.on('timeout', () => {
          const message = `The hub at ${this.url} did not answer within ${ANSWER_MILLISECONDS / 1000} seconds.`;
          outgoing.destroy(new HubError(0, 'timeout', message));
        });
        call.write(outgoing);
      });
      this.lastUsed.set(response.socket, Date.now());
      return await call.read(response);
    } catch (error) {
      throw this.closing.signal.aborted ? closedError() : asHubError(error, this.url);
    }
  }

  close(): void {
    this.closing.abort();
    void this.transport?.then(({ pool }) => pool.destroy());
  }

  private exchange(call: Call, body: Buffer | undefined, repeatable: boolean): Promise<unknown> {
    const headers = body && { 'content-type': 'application/json' };
    return this.stream({
      ...call,
      repeatable,
      headers,
      write: (request) => request.end(body),
      read: readAnswer,
    });
  }

  /**
   * A server may close an idle connection just as a request sets out on it, and then nobody knows whether
   * it arrived. The wall clock decides, because timers stand still while a laptop sleeps.
   */
  private dropStaleConnections(pool: http.Agent): void {
    for (const socket of Object.values(pool.freeSockets).flatMap((sockets) => sockets ?? [])) {
      if (Date.now() - (this.lastUsed.get(socket) ?? 0) > FRESH_MILLISECONDS) socket.destroy();
    }
  }
}

const Envelope = z.object({ data: z.unknown() });
const CursorPage = z.object({
  data: z.array(z.unknown()),
  metadata: z.object({ next_cursor: z.string().min(1).nullable() }),
});

export function checked<Value>(schema: z.ZodType<Value>, answer: unknown): Value {
  const result = schema.safeParse(answer);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const fault = `${issue?.path.join('.') || 'answer'}: ${issue?.message}`;
  throw new HubError(
    200,
    'bad_answer',
    `The hub's answer is not understood (${fault}). Check its URL and version.`,
  );
}

/** Throws the hub's refusal, if the answer is one. */
export async function readAnswer(response: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  for await (const chunk of response) chunks.push(chunk as Buffer);
  const status = response.statusCode ?? 0;
  if (status === 204) return undefined;
  const answer = parseJson(Buffer.concat(chunks).toString());
  if (status >= 200 && status < 300 && answer !== undefined) return answer;
  const error = WireError.safeParse(answer).data?.error;
  if (typeof error === 'object') throw new HubError(status, error.code, error.message);
  if (error) throw new HubError(status, 'refused', error);
  throw new HubError(
    status,
    'bad_answer',
    `The answer (HTTP ${status}) is not a hub's. Check the hub's URL.`,
  );
}

export function asHubError(error: unknown, url: string): HubError {
  if (error instanceof HubError) return error;
  const reason = error instanceof Error ? error.message : String(error);
  return new HubError(0, 'unreachable', `Cannot reach the hub at ${url}: ${reason}`);
}

export function closedError(): HubError {
  return new HubError(0, 'closed', 'The connection to the hub has been closed.');
}

function isPassing(error: unknown): boolean {
  return (
    error instanceof HubError && (error.code === 'unreachable' || [502, 503, 504].includes(error.status))
  );
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

async function loadTransport(url: string): Promise<{ request: typeof http.request; pool: http.Agent }> {
  const { request, Agent } = /^https:/i.test(url) ? await import('node:https') : http;
  return { request, pool: new Agent({ keepAlive: true }) };
}
