/** The connection to one `codex app-server` process: JSON-RPC, one object a line. */
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurnOfLoop, setTimeout as delay } from 'node:timers/promises';
import * as z from 'zod';
import { HarnessError } from '../coding-agent.ts';
import { followScrubbed, scrubArguments } from '../extra-arguments/scrub.ts';
import type { OwnedProcess } from '../processes/ledger.ts';
import { exitFailure, lacks } from './failures.ts';
import { Envelope, ThreadScoped, type RequestId } from './messages.ts';

export interface ThreadListener {
  notified(method: string, params: unknown): void;
  asked?(id: RequestId, method: string, params: unknown): void;
}

/** Codex answered a request with an error. */
export class Refusal extends Error {}

const answerTimeoutMs = 120_000;
const keptStderrLength = 4000;

export class AppServer {
  /** Resolves once the process and all that it started are gone, with the failure that this is if unasked for. */
  readonly closed: Promise<HarnessError>;
  /** By thread id. */
  readonly listeners = new Map<string, ThreadListener>();
  /** Gets what names no thread, or a thread that has no listener. */
  defaultListener: ThreadListener | undefined;
  private readonly pending = new Map<RequestId, (answer: z.infer<typeof Envelope> | HarnessError) => void>();
  private lastId = 0;
  private stderr = '';
  private hasAnswered = false;
  private ending = false;

  constructor(
    readonly tool: OwnedProcess,
    private readonly log?: (line: string) => void,
    private readonly extraArguments: string[] = [],
  ) {
    const { stderr } = tool.child;
    followScrubbed(stderr, extraArguments, (chunk) => {
      this.stderr = (this.stderr + chunk).slice(-keptStderrLength);
      log?.(`codex: ${chunk.trimEnd()}`);
    });
    const drained = Promise.allSettled([this.read(), finished(stderr)]);
    this.closed = tool.exited.then(async (exit) => {
      await this.end();
      // A process that could not be ended may hold the pipes open.
      await Promise.race([drained, delay(1000, undefined, { ref: false })]);
      const failure = exitFailure(exit, this.stderr, this.hasAnswered);
      for (const settle of this.pending.values()) settle(failure);
      return failure;
    });
  }

  get alive(): boolean {
    return !this.ending;
  }

  /** Rejects with a `Refusal`, or with a `HarnessError` when Codex is gone or does not speak this protocol. */
  async request<Result>(method: string, params: object, schema: z.ZodType<Result>): Promise<Result> {
    if (!this.alive) throw await this.closed;
    const id = ++this.lastId;
    let timer: NodeJS.Timeout | undefined;
    const answer = await new Promise<z.infer<typeof Envelope> | HarnessError>((resolve) => {
      this.pending.set(id, resolve);
      timer = setTimeout(() => {
        resolve(
          new HarnessError(
            'crashed',
            `Codex did not answer ${method} in two minutes and was ended. Try again.`,
          ),
        );
        void this.end();
      }, answerTimeoutMs);
      this.send({ id, method, params });
    });
    clearTimeout(timer);
    this.pending.delete(id);

    if (answer instanceof HarnessError) throw answer;
    if (answer.error) {
      const { code, message } = answer.error;
      if (code === -32601 || message.includes(`unknown variant \`${method}\``))
        throw lacks(`it has no ${method}`);
      throw new Refusal(this.scrub(message));
    }
    const result = schema.safeParse(answer.result);
    if (result.success) return result.data;
    throw lacks(`Band cannot read its answer to ${method} (${z.prettifyError(result.error)})`);
  }

  send(message: object): void {
    // Codex drops a line that holds half a surrogate pair; a trip through UTF-8 mends it.
    const mend = (_key: string, value: unknown): unknown =>
      typeof value === 'string' ? Buffer.from(value).toString() : value;
    this.tool.child.stdin.write(`${JSON.stringify(message, mend)}\n`);
  }

  /** For what Codex itself says, before that goes into a log or an error. */
  scrub(text: string): string {
    return scrubArguments(text, this.extraArguments);
  }

  end(): Promise<void> {
    this.ending = true;
    return this.tool.end();
  }

  /** Splits on line feeds alone: readline also splits on U+2028, which Codex leaves unescaped. */
  private async read(): Promise<void> {
    let unfinished = '';
    for await (const chunk of this.tool.child.stdout.setEncoding('utf8') as AsyncIterable<string>) {
      const [first = '', ...rest] = chunk.split('\n');
      const lines = [unfinished + first, ...rest];
      unfinished = lines.pop() ?? '';
      for (const line of lines) {
        await this.receive(line).catch((error: unknown) => {
          this.log?.(
            `codex: skipped a line (${this.scrub(String(error))}): ${this.scrub(line).slice(0, 200)}`,
          );
        });
      }
    }
  }

  private async receive(line: string): Promise<void> {
    const message = Envelope.parse(JSON.parse(line));
    const { method, params } = message;
    const id = message.id ?? undefined;
    if (method === undefined) {
      this.hasAnswered = true;
      if (id !== undefined) this.pending.get(id)?.(message);
      // Whoever waits for this answer acts on it before the messages that follow it.
      return nextTurnOfLoop();
    }
    const threadId = ThreadScoped.safeParse(params).data?.threadId;
    const listener = this.listeners.get(threadId ?? '') ?? this.defaultListener;
    if (id === undefined) listener?.notified(method, params);
    else if (listener?.asked) listener.asked(id, method, params);
    else this.refuse(id);
  }

  refuse(id: RequestId): void {
    this.send({
      id,
      error: { code: -32600, message: 'Band has no turn running that this request belongs to.' },
    });
  }
}
