/** What every route has to work with: the caller, checked input, and the room that the path names. */
import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { Hono, type Context, type MiddlewareHandler } from 'hono';
import type * as z from 'zod';
import { hasTooManyValues, tooManyValues } from '../../protocol/json-values.ts';
import { limits } from '../../protocol/limits.ts';
import type { FileShelf } from '../file-shelf.ts';
import { forbidden, Refusal } from '../refusal.ts';
import type { RoomView, RoomWork, Store } from '../store/store.ts';
import type { MemberRow } from '../store/tables.ts';
import { storable } from '../wire/fields.ts';
import { parseInput } from '../wire/input.ts';

interface HubEnvironment {
  Bindings: HttpBindings;
  Variables: { caller: MemberRow; store: Store; shelf: FileShelf; features: string[] };
}

export type Call = Context<HubEnvironment>;
export type Routes = Hono<HubEnvironment>;

export function routes(): Routes {
  return new Hono<HubEnvironment>();
}

export function only(kind: MemberRow['kind']): MiddlewareHandler<HubEnvironment> {
  return (call, next) => {
    requireKey(call, kind);
    return next();
  };
}

export function requireKey(call: Call, kind: MemberRow['kind']): void {
  if (call.var.caller.kind === kind) return;
  throw forbidden(`This route takes ${kind === 'agent' ? "an agent's" : "a person's"} key.`);
}

/** A part of the path, in a form that either database can be asked about. */
export function parameter(call: Call, name: string): string {
  return storable(call.req.param(name) ?? '');
}

export function readRoom<Result>(call: Call, task: (view: RoomView) => Promise<Result>): Promise<Result> {
  return call.var.store.readRoom(call.var.caller, parameter(call, 'room'), task);
}

export function writeRoom<Result>(call: Call, task: (work: RoomWork) => Promise<Result>): Promise<Result> {
  return call.var.store.writeRoom(call.var.caller, parameter(call, 'room'), task);
}

export function query<Value>(call: Call, schema: z.ZodType<Value>): Value {
  return parseInput(schema, call.req.query(), 'query');
}

export async function body<Value>(call: Call, schema: z.ZodType<Value>): Promise<Value> {
  return parseInput(schema, parseJson(await readBytes(call.env.incoming)), 'body');
}

/** Drops a byte order mark, and refuses bytes that would be stored as something else. */
const utf8 = new TextDecoder('utf-8', { fatal: true });

function parseJson(bytes: Buffer): unknown {
  try {
    const text = utf8.decode(bytes);
    if (!hasTooManyValues(text)) return JSON.parse(text);
  } catch {
    throw new Refusal(400, 'invalid_json', 'The body must be JSON in UTF-8.');
  }
  throw new Refusal(413, 'body_too_large', tooManyValues('The body'));
}

function readBytes(incoming: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = (): void => {
      const message = `The body is over the limit of ${limits.frameBytes / 2 ** 20} MB. Send less at once.`;
      reject(new Refusal(413, 'body_too_large', message));
    };
    const cutOff = (): void => reject(new Refusal(400, 'invalid_json', 'The body was cut off.'));
    if (Number(incoming.headers['content-length']) > limits.frameBytes) return refuse();
    if (incoming.destroyed) return cutOff();
    const chunks: Buffer[] = [];
    let size = 0;
    incoming.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > limits.frameBytes) refuse();
      else chunks.push(chunk);
    });
    incoming.on('end', () => resolve(Buffer.concat(chunks)));
    incoming.on('error', cutOff);
  });
}
