/** People on a shared hub, each with machines of their own. */
import assert from 'node:assert/strict';
import { createBand, type Band } from '../../rig/band.ts';
import { startSharedHub, type SharedHub, type SharedHubOptions } from '../../rig/shared-hub.ts';

export interface Account {
  id: string;
  apiKey: string;
}

/** Call it inside `describe`: whatever the returned function makes is disposed of after each test. */
export function useSharedTeams() {
  const bands: Band[] = [];
  const hubs: SharedHub[] = [];
  afterEach(async () => {
    try {
      await Promise.all(bands.splice(0).map((band) => band.dispose()));
    } finally {
      await Promise.all(hubs.splice(0).map((hub) => hub.dispose()));
    }
  });
  return async (options?: SharedHubOptions) => {
    const hub = await startSharedHub(options);
    hubs.push(hub);
    return {
      hub,
      machineOf: async ({ apiKey }: Account, url = hub.url): Promise<Band> => {
        const band = await createBand();
        bands.push(band);
        const login = await band.run(['login', url, '--api-key', '-'], { input: apiKey });
        assert.equal(login.code, 0, login.stderr);
        return band;
      },
      post: async ({ apiKey }: Account, path: string): Promise<void> => {
        const response = await fetch(hub.url + path, { method: 'POST', headers: { 'x-api-key': apiKey } });
        assert.ok(response.ok, await response.text());
      },
    };
  };
}

/** Runs a command that must succeed. */
export async function ok(band: Band, ...words: string[]) {
  const result = await band.run(words);
  assert.equal(result.code, 0, `band ${words.join(' ')}: ${result.stderr}`);
  return result;
}
