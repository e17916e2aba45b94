/** A tool that fetches a page after approval. Codex has none, and its sandbox keeps commands off the network. */
import * as z from 'zod';
import type { ApprovalRequest } from '../../protocol/approval-request.ts';
import type { RoomTool } from '../coding-agent.ts';

export const webFetchName = 'web_fetch';

/** What a web tool needs from the turn that calls it. */
export interface WebAccess {
  /** Rejects with the reason, unless it is allowed. */
  requireApproval(request: Extract<ApprovalRequest, { kind: 'web' }>): Promise<void>;
  signal: AbortSignal;
}

const fetchLimits = { redirects: 5, bytes: 2 * 1024 * 1024, timeMs: 30_000, pageCharacters: 30_000 };

const Input = z.object({
  url: z.string().describe('An http or https URL.'),
  offset: z.int().min(0).optional().describe('The character to start at, for the rest of a long page.'),
});

export function webFetchTool(currentAccess: () => WebAccess): RoomTool<typeof Input> {
  return {
    name: webFetchName,
    description:
      'Fetches one web page and returns its text. The person may be asked to approve the address first.',
    input: Input,
    async run({ url, offset = 0 }) {
      const text = await fetchText(webAddress(url), currentAccess());
      const end = offset + fetchLimits.pageCharacters;
      const more = end < text.length ? `\n[The page goes on. Fetch it again with offset ${end}.]` : '';
      return text.slice(offset, end) + more;
    },
  };
}

async function fetchText(first: URL, access: WebAccess): Promise<string> {
  let approvedHost: string | undefined;
  for (let url = first, redirects = 0; redirects <= fetchLimits.redirects; redirects++) {
    if (url.host !== approvedHost)
      await access.requireApproval({ kind: 'web', action: 'fetch', target: url.href });
    approvedHost = url.host;

    const signal = AbortSignal.any([access.signal, AbortSignal.timeout(fetchLimits.timeMs)]);
    const response = await fetch(url, { redirect: 'manual', signal }).catch((error: Error) => {
      throw new Error(
        `${url.href} could not be fetched: ${(error.cause instanceof Error ? error.cause : error).message}`,
      );
    });
    const location =
      response.status >= 300 && response.status < 400 ? response.headers.get('location') : null;
    if (location === null) return readText(url, response);
    await response.body?.cancel();
    url = webAddress(location, url);
  }
  throw new Error(`${first.href} redirects more than ${fetchLimits.redirects} times.`);
}

function webAddress(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  // A user name before the host can make an address look like another site's on the approval card.
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password) {
    throw new Error(`${text} cannot be fetched. Give an http or https URL with no user name in it.`);
  }
  return url;
}

async function readText(url: URL, response: Response): Promise<string> {
  const type = response.headers.get('content-type') ?? 'text/plain';
  if (!response.ok || !/^text\/|json|xml|javascript|yaml/i.test(type)) {
    await response.body?.cancel();
    throw new Error(
      response.ok ? `${url.href} is ${type}, not text.` : `${url.href} answered ${response.status}.`,
    );
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > fetchLimits.bytes) break;
  }
  const body = decode(
    Buffer.concat(chunks).subarray(0, fetchLimits.bytes),
    /charset="?([\w-]+)/i.exec(type)?.[1],
  );
  const cut = size > fetchLimits.bytes ? '\n[Only the first 2 MB were fetched.]' : '';
  return (/html/i.test(type) ? withoutMarkup(body) : body) + cut;
}

function decode(bytes: Buffer, charset: string | undefined): string {
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return bytes.toString();
  }
}

const entities: Record<string, string> = {
  lt: '<',
  gt: '>',
  amp: '&',
  quot: '"',
  '#39': "'",
  '#x27': "'",
  nbsp: ' ',
};

/** Only saves tokens: the result goes to a model, and is never shown as HTML. */
function withoutMarkup(html: string): string {
  return html
    .replace(/<(script|style|svg)\b[^]*?(<\/\1>|$)|<!--[^]*?(-->|$)/gi, '')
    .replace(/<\/?(p|div|br|li|tr|h\d|pre|title)\b[^<>]*>/gi, '\n')
    .replace(/<[^<>]*>/g, '')
    .replace(/&(#?\w{2,4});/g, (entity, name: string) => entities[name] ?? entity)
    .split('\n')
    .filter((line) => line.trim() !== '')
    .join('\n');
}
