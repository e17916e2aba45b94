/** A loopback server that stands in for the vendors' models and answers each agent from its own script. */
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { anthropic } from './anthropic.ts';
import { chatCompletions } from './chat-completions.ts';
import { cline, copilot, omp, opencode } from './dialects.ts';
import { openai } from './openai.ts';
import type { ModelRequest, Protocol } from './request.ts';
import { defaultUsage, fail, say, type Reply, type Responder, type Step } from './steps.ts';

const protocols: Record<string, Protocol> = {
  '/v1/messages': anthropic,
  '/v1/responses': openai,
  '/copilot/v1/chat/completions': chatCompletions(copilot),
  '/omp/v1/chat/completions': chatCompletions(omp),
  '/opencode/v1/chat/completions': chatCompletions(opencode),
  '/cline/v1/chat/completions': chatCompletions(cline),
};

interface Script {
  steps: Step[];
  responder?: Responder;
}

/**
 * A `marker` is text in an agent's instructions, such as `You are Architect,`. The empty marker matches
 * every agent. Where several match, the longest one that has an answer left is used.
 */
export class ScriptedModel {
  /** Every request so far, oldest first. */
  readonly requests: ModelRequest[] = [];
  /** The requests that no script had an answer for. Each got an HTTP error that says so. */
  readonly unscripted: ModelRequest[] = [];
  /** What steps that are functions threw, failed assertions included. `close` throws the first. */
  private readonly errors: unknown[] = [];
  private readonly scripts = new Map<string, Script>();
  private readonly arrivals = new EventEmitter<{ request: [ModelRequest] }>().setMaxListeners(0);
  private readonly server = createServer((incoming, response) => {
    this.serve(incoming, response).catch((error: unknown) => {
      if (incoming.complete) this.errors.push(error);
      response.destroy();
    });
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Adds steps to the end of this agent's script. Each model request takes the next one. */
  script(marker: string, steps: Step[]): void {
    this.scriptFor(marker).steps.push(...steps);
  }

  /** Answers every request of this agent for which its script has no step left. */
  respond(marker: string, responder: Responder): void {
    this.scriptFor(marker).responder = responder;
  }

  requestsFrom(marker: string): ModelRequest[] {
    return this.requests.filter((request) => request.instructions.includes(marker));
  }

  /** The first matching request, whether it has already come or is still to come. */
  waitForRequest(matches: (request: ModelRequest) => boolean): Promise<ModelRequest> {
    const earlier = this.requests.find(matches);
    if (earlier) return Promise.resolve(earlier);
    return new Promise((resolve) => {
      const check = (request: ModelRequest) => {
        if (!matches(request)) return;
        this.arrivals.off('request', check);
        resolve(request);
      };
      this.arrivals.on('request', check);
    });
  }

  /** Throws unless every step was taken and every request had one. */
  assertFinished(): void {
    const problems = [
      ...this.errors.map((error) => `A step threw: ${String(error)}`),
      ...this.unscripted.map((request) => `Unscripted request: ${request.latestInput.slice(-500)}`),
      ...[...this.scripts]
        .filter(([, { steps }]) => steps.length > 0)
        .map(([marker, { steps }]) => `${steps.length} steps were never taken by "${marker}".`),
    ];
    if (problems.length > 0) throw new Error(problems.join('\n'));
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
    if (this.errors.length > 0) throw this.errors[0];
  }

  private scriptFor(marker: string): Script {
    const script = this.scripts.get(marker) ?? { steps: [] };
    this.scripts.set(marker, script);
    return script;
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const protocol = protocols[incoming.url?.split('?')[0] ?? ''];
    if (!protocol || incoming.method !== 'POST') return void response.writeHead(404).end();
    const request = protocol.read(await json(incoming));
    const step = this.takeStep(request);
    this.requests.push(request);
    this.arrivals.emit('request', request);

    const reply = await this.replyFrom(step, request);
    if (reply.pause?.at === 'start') await reply.pause.wait(request);
    if (reply.failure) {
      const { status, body } = protocol.refuse(reply.failure);
      response.writeHead(status, {
        'content-type': 'application/json',
        ...reply.failure.headers,
      });
      return void response.end(JSON.stringify(body));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    await protocol.answer({
      request,
      actions: reply.actions,
      usage: { ...defaultUsage, ...reply.usage },
      send: (type, fields) =>
        response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`),
      sendData: (data) => response.write(`data: ${data}\n\n`),
      async streamText(text, sendPiece) {
        if (reply.pause?.at === 'each-word') {
          for (const word of text.split(/(?<= )/)) {
            sendPiece(word);
            await reply.pause.wait(request);
          }
          return;
        }
        const characters = Array.from(text);
        const half = Math.ceil(characters.length / 2);
        sendPiece(characters.slice(0, half).join(''));
        if (reply.pause?.at === 'mid-stream') await reply.pause.wait(request);
        if (half < characters.length) sendPiece(characters.slice(half).join(''));
      },
    });
    response.end();
  }

  private takeStep(request: ModelRequest): Step {
    if (request.purpose === 'compaction')
      return say('<summary>A scripted summary of the work so far.</summary>');
    if (request.purpose === 'chore') return say('A scripted answer.');
    const matching = [...this.scripts]
      .filter(([marker]) => request.instructions.includes(marker))
      .sort(([one], [other]) => other.length - one.length);
    for (const [, script] of matching) {
      const step = script.steps.shift() ?? script.responder;
      if (step) return step;
    }
    this.unscripted.push(request);
    return fail(400, `The scripted model has no step for this request: ${request.latestInput.slice(-300)}`);
  }

  private async replyFrom(step: Step, request: ModelRequest): Promise<Reply> {
    try {
      return typeof step === 'function' ? await step(request) : step;
    } catch (error) {
      this.errors.push(error);
      return fail(400, `A step of the scripted model threw: ${String(error)}`);
    }
  }
}
