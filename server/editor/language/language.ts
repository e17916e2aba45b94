/** Stored trust for every client, and the standard LSP features for those that come through `band lsp`. */
import type { Feature } from '../feature.ts';
import type { Peer } from '../peer.ts';
import { Documents } from './documents.ts';
import { LanguageSession } from './language-session.ts';
import { Transcripts } from './transcripts.ts';
import { WorkspaceWindow } from './workspace-window.ts';

/** An editor does not open its documents again after a sign-in, so they outlive the account. */
const documentsOf = new WeakMap<Peer, Documents>();

export const serveLanguage: Feature = ({ team, rooms, feed }) => {
  const transcripts = new Transcripts({ team, rooms, feed });
  return (client) => {
    const { peer } = client;
    const documents = documentsOf.get(peer) ?? new Documents();
    documentsOf.set(peer, documents);
    const workspace = new WorkspaceWindow(client, team, documents);
    const begin = (): void => {
      if (!peer.usesLanguageFeatures) return;
      new LanguageSession({ client, team, rooms, feed, transcripts, documents, workspace }).serve();
    };
    if (peer.lifecycle.greeting) begin();
    else peer.lifecycle.onInitialize = begin;
  };
};
