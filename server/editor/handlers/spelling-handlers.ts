/** Requests about the spelling of drafts, and which composers each client has open. */
import * as protocol from '../../protocol/index.ts';
import { Spelling } from '../../spelling/spelling.ts';
import { Supervisor } from '../../spelling/supervisor.ts';
import type { MachineFeature } from '../feature.ts';

export const serveSpelling: MachineFeature = ({ settings, log }) => {
  const spelling = new Spelling(settings, new Supervisor(log));

  return (client) => {
    const composers = new Map<string, () => void>();
    const open = (id: string): void => {
      if (!composers.has(id) && !client.closed.aborted) composers.set(id, spelling.open());
    };
    const close = (id: string): null => {
      composers.get(id)?.();
      composers.delete(id);
      return null;
    };
    const tell = (enabled: boolean): void => {
      if (composers.size > 0) client.notify(protocol.spellingChanged, { enabled });
    };

    client.handle(protocol.checkSpelling, async ({ composerId, text, names }) => {
      open(composerId);
      return { misspellings: await spelling.check(text, names) };
    });
    client.handle(protocol.suggestSpelling, async ({ composerId, word }) => {
      open(composerId);
      return { suggestions: await spelling.suggest(word) };
    });
    client.handle(protocol.closeSpelling, ({ composerId }) => close(composerId));
    spelling.events.on('toggled', tell);
    client.onClose(() => {
      spelling.events.off('toggled', tell);
      for (const id of composers.keys()) close(id);
    });
  };
};
