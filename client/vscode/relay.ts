/** Answers the page's requests: the window's own here, those that a page may send at the server, and no others. */
import * as z from 'zod';
import * as protocol from '../../server/protocol/index.ts';
import type { AppMessage, WindowMessage } from '../ui/bridge.ts';
import { isRelayed } from '../ui/relayed.ts';

export class Relay {
  private readonly handlers = new Map<string, (params: object) => unknown>();

  constructor(private readonly server: { relay(method: string, params: object): Promise<unknown> }) {}

  /** The page draws text from models, so a handler sees only parameters that pass their schema. */
  handle<Type extends protocol.RequestType>(
    type: Type,
    handler: (
      params: protocol.CheckedParamsOf<Type>,
    ) => protocol.ResultOf<Type> | PromiseLike<protocol.ResultOf<Type>>,
  ): void {
    this.handlers.set(type.method, (params) => {
      const checked = type.params.safeParse(params);
      if (checked.success) return handler(checked.data as protocol.CheckedParamsOf<Type>);
      throw new protocol.Refusal('invalid-input', `${type.method}: ${z.prettifyError(checked.error)}`);
    });
  }

  /** Never rejects: a failure is an answer too. */
  async answer({ id, method, params }: Extract<AppMessage, { type: 'request' }>): Promise<WindowMessage> {
    try {
      return { type: 'result', id, result: await this.route(method, params) };
    } catch (error) {
      const reason = error instanceof protocol.Refusal ? error.reason : undefined;
      return { type: 'error', id, message: protocol.errorMessage(error), reason };
    }
  }

  private route(method: string, params: object): unknown {
    const handler = this.handlers.get(method);
    if (handler) return handler(params);
    if (isRelayed(method)) return this.server.relay(method, params);
    throw new protocol.Refusal('invalid-input', `The sidebar may not send ${method}.`);
  }
}
