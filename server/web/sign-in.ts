/** Signs a browser in and out, and keeps its token fresh. */
import * as z from 'zod';
import { hasStatus } from '../hub/client/answers.ts';
import { readSignIn } from '../hub/client/connect.ts';
import type { WebAppContext } from '../hub/web-app.ts';
import { errorMessage, Refusal, type Account } from '../protocol/index.ts';
import { webPaths, type WebProblem, type WebSession } from '../protocol/web.ts';
import { ApiKey, attemptCookie, credentialsCookie, problemCookie, type Credentials } from './cookies.ts';
import { problemOf, readJson, sendJson, type Exchange } from './exchange.ts';
import { misconfigured, Provider } from './provider.ts';
import { identify, isUnauthorized, withHub } from './visitor.ts';

const SignInBody = z.object({ apiKey: z.string().trim().optional() });
const EXPIRED: WebProblem = { reason: 'signed-out', message: 'Your sign-in has expired. Sign in again.' };

export class SignIn {
  private known: Provider | null | undefined;

  constructor(private readonly context: WebAppContext) {}

  async session(exchange: Exchange): Promise<void> {
    const { cookies, response } = exchange;
    const held = cookies.read(credentialsCookie);
    let problem = cookies.read(problemCookie);
    cookies.write(response, problemCookie, undefined);
    try {
      if (held) return sendJson(response, await this.resume(exchange, held));
    } catch (error) {
      if (!isUnauthorized(error) && problemOf(error)?.reason !== 'signed-out') throw error;
      cookies.write(response, credentialsCookie, undefined);
      // A new sign-in would not help someone who is shut out, so they hear the hub's reason.
      problem ??= hasStatus(error, 403) ? { reason: 'sign-in-denied', message: error.message } : EXPIRED;
    }
    const method = (await this.provider()) ? 'provider' : 'key';
    sendJson(response, { state: 'signed-out', method, problem } satisfies WebSession);
  }

  async start(exchange: Exchange): Promise<void> {
    const { cookies, request, response, site } = exchange;
    const { apiKey } = SignInBody.safeParse(await readJson(request)).data ?? {};
    if (apiKey !== undefined) return this.acceptKey(exchange, apiKey);
    const provider = await this.provider();
    if (!provider) throw new Refusal('invalid-input', 'This hub has no sign-in provider. Give your key.');
    const { url, attempt } = await provider.begin(site.origin + webPaths.callback);
    cookies.write(response, attemptCookie, attempt);
    sendJson(response, { url });
  }

  async callback(exchange: Exchange): Promise<void> {
    const { cookies, response } = exchange;
    try {
      await this.acceptCode(exchange);
    } catch (error) {
      const { reason, message } = problemOf(error) ?? misconfigured(errorMessage(error));
      if (reason !== 'sign-in-denied') this.context.log(`A sign-in in the web app failed: ${message}`);
      cookies.write(response, problemCookie, { reason, message });
    }
    response.writeHead(303, { location: '/' }).end();
  }

  async signOut({ cookies, response }: Exchange): Promise<void> {
    const held = cookies.read(credentialsCookie);
    const refreshToken = held && 'token' in held ? held.refreshToken : undefined;
    cookies.write(response, credentialsCookie, undefined);
    sendJson(response, {});
    try {
      if (refreshToken) await (await this.provider())?.revoke(refreshToken);
    } catch (error) {
      this.context.log(`A refresh token was forgotten, but not revoked: ${errorMessage(error)}`);
    }
  }

  private async resume(exchange: Exchange, held: Credentials): Promise<WebSession> {
    const credentials = await this.renewed(exchange, held);
    const account = await this.accountOf(exchange, credentials);
    if ('apiKey' in credentials) return { state: 'signed-in', account, renewInMilliseconds: null };
    const dueAt = credentials.refreshToken ? credentials.renewAt : credentials.expiresAt;
    return { state: 'signed-in', account, renewInMilliseconds: Math.max(dueAt - Date.now(), 0) };
  }

  private async renewed({ cookies, response }: Exchange, held: Credentials): Promise<Credentials> {
    if ('apiKey' in held || Date.now() < held.renewAt) return held;
    const isAlive = (): boolean => Date.now() < held.expiresAt;
    const provider = await this.provider();
    if (!provider || !held.refreshToken) {
      if (isAlive()) return held;
      throw new Refusal(EXPIRED.reason, EXPIRED.message);
    }
    try {
      const tokens = await provider.renew(held.refreshToken);
      // Before anything else can fail, since the old refresh token is used up.
      cookies.write(response, credentialsCookie, tokens);
      return tokens;
    } catch (error) {
      if (problemOf(error)?.reason === 'sign-in-unreachable' && isAlive()) return held;
      throw error;
    }
  }

  private async acceptKey(exchange: Exchange, apiKey: string): Promise<void> {
    const unknown = new Refusal(
      'sign-in-denied',
      'This hub knows no person with that key. Ask whoever runs it for yours.',
    );
    const credentials = ApiKey.safeParse({ apiKey }).data;
    if (!credentials) throw unknown;
    await this.accountOf(exchange, credentials).catch((error: unknown) => {
      throw isUnauthorized(error) ? unknown : error;
    });
    exchange.cookies.write(exchange.response, credentialsCookie, credentials);
    sendJson(exchange.response, {});
  }

  private async acceptCode(exchange: Exchange): Promise<void> {
    const { cookies, response, url } = exchange;
    const attempt = cookies.read(attemptCookie);
    const provider = await this.provider();
    if (!provider || !attempt || attempt.state !== url.searchParams.get('state'))
      throw new Refusal('sign-in-denied', 'That sign-in took too long, or was not started in this browser.');
    cookies.write(response, attemptCookie, undefined);
    const tokens = await provider.finish(attempt, url.search);
    await this.accountOf(exchange, tokens).catch((error: unknown) => {
      if (!isUnauthorized(error)) throw error;
      throw error.status === 403
        ? new Refusal('sign-in-denied', error.message)
        : misconfigured("the hub does not accept the provider's token");
    });
    cookies.write(response, credentialsCookie, tokens);
  }

  private async accountOf({ site }: Exchange, credentials: Credentials): Promise<Account> {
    return (await withHub(this.context.ownUrl, credentials, (hub) => identify(hub, site.origin))).account;
  }

  private async provider(): Promise<Provider | null> {
    if (this.known !== undefined) return this.known;
    const provider = (await readSignIn(this.context.ownUrl))?.provider ?? null;
    return (this.known ??= provider && new Provider(provider));
  }
}
