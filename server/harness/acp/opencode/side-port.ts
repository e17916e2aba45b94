/** The HTTP API that `opencode acp` also opens. Band locks it with a password, and asks it what ACP does not tell. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { createServer, type AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type * as z from 'zod';
import type { Environment } from '../../coding-agent.ts';
import { lacks } from '../failures.ts';

const user = 'band';
const answerTimeoutMs = 120_000;

export class SidePort {
  private readonly password = randomBytes(32).toString('base64url');

  private constructor(
    private readonly port: number,
    private readonly folder: string,
  ) {}

  /** OpenCode does not say which port it took, so Band names a free one. */
  static async choose(folder: string): Promise<SidePort> {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    await new Promise((resolve) => server.close(resolve));
    return new SidePort(port, folder);
  }

  get arguments(): string[] {
    return ['--hostname=127.0.0.1', `--port=${this.port}`, '--mdns=false'];
  }

  get variables(): Environment {
    return { OPENCODE_SERVER_USERNAME: user, OPENCODE_SERVER_PASSWORD: this.password };
  }

  /** `limit` asks for only the newest of a list. */
  async get<Answer>(path: string, schema: z.ZodType<Answer>, limit?: number): Promise<Answer> {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const query = `directory=${encodeURIComponent(this.folder)}${limit ? `&limit=${limit}` : ''}`;
      const url = `http://127.0.0.1:${this.port}${path}?${query}`;
      // With no agent, an editor's proxy is not used.
      const options = {
        auth: `${user}:${this.password}`,
        agent: false,
        signal: AbortSignal.timeout(answerTimeoutMs),
      };
      get(url, options, resolve).on('error', reject);
    });
    const body = await json(response).catch(() => undefined);
    const answer = schema.safeParse(body);
    if (response.statusCode === 200 && answer.success) return answer.data;
    if (response.statusCode === 200 || response.statusCode === 404) {
      throw lacks('opencode', `Band cannot read its answer to GET ${path}`);
    }
    throw new Error(`GET ${path} got status ${response.statusCode}: ${JSON.stringify(body)?.slice(0, 500)}`);
  }
}
