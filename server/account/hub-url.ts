/** Turns what a person typed into the one spelling of a hub's URL. */
import { Refusal } from '../protocol/index.ts';
import { isLoopback } from '../protocol/loopback.ts';

/** With no scheme it is https, or http on this machine. A path stays, for a hub behind a proxy. */
export function parseHubUrl(typed: string): string {
  const text = typed.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//i.test(text);
  const whole = hasScheme ? text : `http://${text}`;
  const plain = URL.canParse(whole) ? new URL(whole) : undefined;
  // The text is not quoted back, because it may be a key that was pasted into the wrong place.
  if (!plain || !['http:', 'https:'].includes(plain.protocol) || /^band_[ua]_/.test(text))
    throw new Refusal(
      'invalid-input',
      'That is not the URL of a hub. Give one such as https://band.example.com.',
    );
  if (plain.username || plain.password)
    throw new Refusal('invalid-input', "Leave the name and password out of the hub's URL.");
  const url = hasScheme || isLoopback(plain) ? plain : new URL(`https://${text}`);
  if (url.protocol === 'http:' && !isLoopback(url)) {
    throw new Refusal(
      'invalid-input',
      `${url.origin} is plain http, so anyone on the way could read your credential. ` +
        'Use its https address, or reach it through a tunnel on this machine, such as "ssh -L".',
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}
