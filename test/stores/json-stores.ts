/** Each versioned JSON file under `BAND_HOME`: the source that declares its format, and a reading of its sample. */
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readServerRecord } from '../../client/sdk/server-socket.ts';
import { KeptUploads } from '../../client/sdk/staging/kept-uploads.ts';
import { Shelves } from '../../client/terminal/open/shelves.ts';
import { createStored } from '../../client/ui/state/stored.ts';
import { parseCredential } from '../../server/account/credential.ts';
import { AccountRecord } from '../../server/account/record.ts';
import { RunReports } from '../../server/harness/hooks/reports.ts';
import { ProcessLedger } from '../../server/harness/processes/ledger.ts';
import { SettingsFile } from '../../server/settings/settings.ts';
import { PriceFile } from '../../server/team/cost/price-file.ts';
import { HookSettings } from '../../server/team/hook-settings.ts';
import { Grant } from '../../server/team/mcp/grant.ts';
import { Secrets } from '../../server/team/secrets.ts';
import { TrustedFolders } from '../../server/trust/trusted-folders.ts';

interface Sample {
  home: string;
  text: string;
  content: any;
  /** Copies the sample to a path below `home`, and returns where it is. */
  put: (path: string) => string;
}

/** Sources with a version that is kept in a project, in VS Code or in a browser. */
export const NOT_IN_BAND_HOME = [
  'server/roles/team-file/shape.ts',
  'client/ui/hub/transport.ts',
  'client/ui/hub/uploads.ts',
  'client/ui/state/store.ts',
  'client/vscode/settings-writer.ts',
];

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

export const jsonStores: Record<string, { source: string; check: (sample: Sample) => unknown }> = {
  settings: {
    source: 'server/settings/document.ts',
    async check({ put }) {
      const { budgets, codingAgents } = await new SettingsFile(put('settings.json')).read();
      assert.deepEqual([budgets.dailyUsd, codingAgents.codex.model], [25, 'sample-model']);
    },
  },
  prices: {
    source: 'server/team/cost/price-document.ts',
    async check({ put, content }) {
      const table = await new PriceFile(put('prices.json')).table();
      const { input, cachedInput, output } = table.find('sample-model')!;
      assert.deepEqual({ input, cachedInput, output }, content.models['sample-model']);
    },
  },
  secrets: {
    source: 'server/team/secrets.ts',
    async check({ put, content }) {
      const { file } = new Secrets(put('data/secrets.json'));
      const entries = await Promise.all((await file.keys()).map(async (key) => [key, await file.get(key)]));
      assert.deepEqual(Object.fromEntries(entries), content.secrets);
    },
  },
  credentials: {
    source: 'server/account/credential.ts',
    check({ content }) {
      for (const one of content) assert.deepEqual(parseCredential(JSON.stringify(one)), one);
    },
  },
  'mcp-grant': {
    source: 'server/team/mcp/grant.ts',
    check: ({ content }) => assert.deepEqual(Grant.parse(content), content),
  },
  account: {
    source: 'server/account/record.ts',
    async check({ put, content }) {
      assert.deepEqual((await AccountRecord.load(put('data/account.json'))).content, content);
    },
  },
  trust: {
    source: 'server/trust/trusted-folders.ts',
    async check({ put, content }) {
      assert.deepEqual(await new TrustedFolders(put('data/trust.json')).list(), content.folders);
    },
  },
  'hook-receipt': {
    source: 'server/team/hook-settings.ts',
    async check({ home, put, content }) {
      const hooks = new HookSettings(home, () => undefined);
      const environment = { CLAUDE_CONFIG_DIR: join(home, 'claude') };
      const { file } = await hooks.install(environment);
      put(`hooks/installs/${sha256(file).slice(0, 16)}.json`);
      await hooks.remove(environment);
      assert.equal(fs.readFileSync(file, 'utf8'), content.blank);
    },
  },
  'run-report': {
    source: 'server/harness/hooks/reports.ts',
    check({ home, put, content }) {
      put(`hooks/runs/${content.sessionId}.json`);
      assert.deepEqual(new RunReports(home).get(content.sessionId), content);
    },
  },
  process: {
    source: 'server/harness/processes/ledger.ts',
    async check({ home, put, content }) {
      // A record that is not understood stays. This one's processes are not there, so it goes.
      const path = put(`run/processes/${content.marker}.json`);
      await new ProcessLedger(join(home, 'run', 'processes')).sweep();
      assert.ok(!fs.existsSync(path));
    },
  },
  server: {
    source: 'server/protocol/launch.ts',
    async check({ home, put, content }) {
      put('run/server.json');
      assert.deepEqual(await readServerRecord(home), content);
    },
  },
  'browser-shelf': {
    source: 'client/terminal/open/shelves.ts',
    async check({ home, put, content: { project, key, value } }) {
      put(`browser/stored/${sha256(JSON.stringify([project, key]))}.json`);
      assert.deepEqual(await new Shelves(join(home, 'browser', 'stored')).read({ project, key }), value);
    },
  },
  'browser-value': {
    source: 'client/ui/state/stored.ts',
    async check({ content }) {
      const transport = { request: () => Promise.resolve({ value: content }) } as never;
      assert.equal(await createStored(transport, 'folder', 'squadOfferPutOff', z.boolean()).read(), true);
    },
  },
  'browser-upload': {
    source: 'client/sdk/staging/kept-uploads.ts',
    check({ home, put, content }) {
      put(`browser/uploaded/${sha256('room')}/${content.file.id}.json`);
      assert.deepEqual(new KeptUploads(join(home, 'browser', 'uploaded')).read('room'), [content]);
    },
  },
};
