/**
 * Trades the link's one-time token for the session's secret. That is kept in `localStorage`, which belongs to this
 * port alone: a cookie would go to every other program that listens on this machine.
 */
import { paths } from './browser-messages.ts';

const SECRET_KEY = 'band.session';

export type Session = { secret: string; problem?: undefined } | { problem: string };

const NEW_LINK = 'For a new link, press Enter in the terminal where "band open" runs, or start it again.';

/** Call once, as the page starts. */
export async function enterSession(): Promise<Session> {
  // A new link that is pasted into this tab differs only in its fragment, which loads nothing by itself.
  window.addEventListener('hashchange', () => linkToken() && location.reload());
  // A browser may run a page on the guess that the person will open it. That must not use up the token.
  if ('prerendering' in document && document.prerendering) {
    await new Promise((resolve) => document.addEventListener('prerenderingchange', resolve));
  }
  const token = linkToken();
  if (!token) return currentSession();
  history.replaceState(null, '', '/');
  const response = await askAboutSession('POST', token);
  if (!response?.ok) return currentSession(`This link has been used or replaced. ${NEW_LINK}`);
  const secret = await response.text();
  try {
    localStorage.setItem(SECRET_KEY, secret);
  } catch {
    return { problem: `This browser blocks site data for ${location.host}. Allow it. ${NEW_LINK}` };
  }
  return { secret };
}

export async function currentSession(
  refused = `This page opens only from the link that "band open" printed. ${NEW_LINK}`,
): Promise<Session> {
  const secret = storedSecret();
  const response = await askAboutSession('GET', secret);
  if (!response)
    return { problem: '"band open" has stopped. Run it again in your project, and use its link.' };
  return response.ok ? { secret } : { problem: refused };
}

function linkToken(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get('token');
}

function storedSecret(): string {
  try {
    return localStorage.getItem(SECRET_KEY) ?? '';
  } catch {
    return '';
  }
}

function askAboutSession(method: 'GET' | 'POST', key: string): Promise<Response | undefined> {
  const headers = { authorization: `Bearer ${encodeURIComponent(key)}` };
  return fetch(paths.session, { method, headers }).catch(() => undefined);
}
