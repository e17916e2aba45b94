/** Starts the page of a shared hub: the app for somebody who is signed in, and else the way in. */
import { render } from 'preact';
import { errorMessage } from '../../../server/protocol/index.ts';
import type { WebSession } from '../../../server/protocol/web.ts';
import type { Transport } from '../transport.ts';
import { currentSession } from './session.ts';
import { NoSessionScreen, SignInScreen } from './sign-in.tsx';
import { createHubTransport } from './transport.ts';

export async function startOnHub(showApp: (transport: Transport) => void): Promise<void> {
  if (!isSecureContext) crypto.randomUUID = randomUuid;
  fitAboveKeyboard();
  const enter = async (): Promise<void> => {
    try {
      const session = await currentSession();
      if (session.state === 'signed-in') showApp(createHubTransport(session.account, leave));
      else leave(session);
    } catch (error) {
      render(<NoSessionScreen problem={errorMessage(error)} retry={enter} />, document.body);
    }
  };
  await enter();
}

/** Somebody else may have signed in from another tab. */
function leave(session: WebSession): void {
  if (session.state === 'signed-in') location.reload();
  else render(<SignInScreen session={session} />, document.body);
}

/** Browsers leave theirs out on plain HTTP. */
function randomUuid(): ReturnType<Crypto['randomUUID']> {
  const hex = (bytes: number): string =>
    Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) =>
      byte.toString(16).padStart(2, '0'),
    ).join('');
  return `${hex(4)}-${hex(2)}-${hex(2)}-${hex(2)}-${hex(6)}`;
}

/** Safari lays its keyboard over the page, whatever the viewport tag asks for. */
function fitAboveKeyboard(): void {
  const viewport = window.visualViewport;
  viewport?.addEventListener('resize', () => {
    const isCovered = viewport.scale === 1 && viewport.height < window.innerHeight - 1;
    document.documentElement.style.setProperty('--visible-height', isCovered ? `${viewport.height}px` : null);
    if (isCovered) window.scrollTo(0, 0);
  });
}
