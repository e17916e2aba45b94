/** Declares a route once: the same entry checks its key and input, types its answer and describes it in OpenAPI. */
import type * as z from 'zod';
import { Refusal } from '../refusal.ts';
import type { MemberRow } from '../store/tables.ts';
import { body, parameter, query, readRoom, requireKey, type Call, type Routes } from './call.ts';

export interface Operation<Body = unknown, Query = unknown, Answer = unknown> {
  /** With the name of its API in front, this is the `operationId`. */
  name: string;
  summary: string;
  /** Either kind of key by default, unless the route's API takes only one. */
  key?: MemberRow['kind'];
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** Without one, the route answers 204. */
  answer?: z.ZodType<Answer>;
  /** The status is 201. With `once`, it is 200 for a repeat, which the handler says with `call.status`. */
  creates?: 'always' | 'once';
  /** When the handler answers nothing, and so 204. */
  empty?: string;
  /** For a route that reads or writes a file's bytes by itself. */
  bytes?: 'upload' | 'download';
}

type Route = `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`;
type Outcome<Answer> = NoInfer<Answer> | Response | undefined | void;

const operations = new WeakMap<object, Operation>();

export function serve<Body = undefined, Query = undefined, Answer = undefined>(
  app: Routes,
  route: Route,
  {
    handle,
    ...operation
  }: Operation<Body, Query, Answer> & {
    handle: (call: Call, input: { body: Body; query: Query }) => Outcome<Answer> | Promise<Outcome<Answer>>;
  },
): void {
  const handler = async (call: Call): Promise<Response> => {
    if (operation.key) requireKey(call, operation.key);
    if (operation.creates) call.status(201);
    const outcome = await membershipFirst(call, async () =>
      handle(call, {
        query: (operation.query && query(call, operation.query)) as Query,
        body: (operation.body && (await body(call, operation.body))) as Body,
      }),
    );
    if (outcome instanceof Response) return outcome;
    return outcome === undefined ? call.body(null, 204) : call.json(outcome as object);
  };
  operations.set(handler, operation);
  const [method = '', path = ''] = route.split(' ');
  app.on(method, path, handler);
}

/** Someone who is not in the room hears only that, whatever else is wrong with the request. */
async function membershipFirst<Result>(call: Call, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const isAboutInput = error instanceof Refusal && [400, 413, 422].includes(error.status);
    if (isAboutInput && parameter(call, 'room')) await readRoom(call, () => Promise.resolve());
    throw error;
  }
}

/** Undefined for a handler that `serve` did not make. */
export function declarationOf(handler: object): Operation | undefined {
  return operations.get(handler);
}
