/** What `band hub` makes of its options, and the arithmetic of its limits. */
import assert from 'node:assert/strict';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { readHubSettings, type ServeOptions } from '../../../client/terminal/commands/hub-settings.ts';
import { readAddress } from '../../../server/hub/service/address.ts';
import { RateLimit } from '../../../server/hub/service/rate-limit.ts';

const home = resolve('home');

describe('band hub --database', () => {
  it('takes a URL or a path, and shows it without its password', () => {
    const cases: [typed: string | undefined, kind: string, shown: string][] = [
      [undefined, 'sqlite', join(home, 'data', 'shared-hub', 'hub.db')],
      ['team.db', 'sqlite', resolve('team.db')],
      ['sqlite:team.db', 'sqlite', resolve('team.db')],
      ['SQLite:///srv/team.db', 'sqlite', resolve('/srv/team.db')],
      [' postgres://band:hush@db:5433/band\n', 'postgres', 'postgres://band@db:5433/band'],
      ['PostgreSQL://db/band?password=hush', 'postgres', 'postgres://db/band'],
      ['postgres://band:hu@sh@db/band', 'postgres', 'postgres://band@db/band'],
      ['postgres://band:hush@/band?host=/run/postgresql', 'postgres', 'postgres://band@localhost/band'],
    ];
    for (const [database, ...expected] of cases) {
      const { kind, shown } = readAddress({ home, database });
      assert.deepEqual([kind, shown], expected);
    }
  });

  it('names a file to use in place of a folder', () => {
    assert.throws(
      () => readAddress({ home, database: tmpdir() }),
      /is a folder\. Name a file, such as .*hub\.db/,
    );
  });

  it('refuses anything else without repeating it', () => {
    for (const database of [
      '',
      ':memory:',
      'mysql://band:hush@db/band',
      'postgres:/band:hush@db/band',
      'band:hush@db/band',
      'host=db password=hush',
      'postgres://band:hush/x@db/band',
      'postgres://band:1/hush@db/band',
      'postgres://band:1#hush@db/band',
      join(home, 'data', 'hub.db'),
    ]) {
      assert.throws(
        () => readAddress({ home, database }),
        { name: 'Refusal', message: /^(?!.*hush).*Give/ },
        database,
      );
    }
  });
});

describe("band hub's other options", () => {
  const limits = { trustProxy: 0, rateLimit: 0, failureLimit: 0, maxSockets: 0 };
  const read = (options: Partial<ServeOptions>) =>
    readHubSettings({ host: '127.0.0.1', port: 0, oidcScope: 'openid', ...limits, ...options }, home);
  const provider = { oidcIssuer: 'https://id.example', oidcClientId: 'band' };

  it('reads who may join', () => {
    const { allowed } = read({
      ...provider,
      oidcAllow: 'Work.example, @b.example guest@c.example,',
    }).provider!;
    assert.deepEqual(allowed, ['@work.example', '@b.example', 'guest@c.example']);
  });

  it('refuses what would not work, or would leave the hub more open than meant', () => {
    const cases: [Partial<ServeOptions>, RegExp][] = [
      [{ oidcIssuer: 'https://id.example' }, /both/],
      [{ oidcAllow: 'work.example' }, /both/],
      [{ ...provider, oidcIssuer: 'http://id.example' }, /https/],
      [{ ...provider, oidcIssuer: 'https://id.example/.well-known/openid-configuration' }, /under "issuer"/],
      [{ ...provider, oidcAllow: '' }, /is empty/],
      [{ ...provider, oidcAllow: '*.example' }, /cannot use/],
      [{ ...provider, oidcScope: 'email' }, /openid/],
      [{ publicUrl: 'band.example' }, /scheme/],
      [{ publicUrl: 'https://example.test/band' }, /no path/],
    ];
    for (const [options, message] of cases) assert.throws(() => read(options), message);
  });
});

describe('a rate limit', () => {
  it("allows a minute's share at once, then one as each falls due, for each key", () => {
    const limit = new RateLimit(7);
    const burst = (now: number) => Array.from({ length: 9 }, () => limit.take('owner', now));
    assert.deepEqual(burst(0), [0, 0, 0, 0, 0, 0, 0, 9, 9]);
    assert.equal(limit.take('guest', 0), 0);
    assert.deepEqual(burst(9000).slice(0, 2), [0, 9]);
    assert.deepEqual(burst(600_000), [0, 0, 0, 0, 0, 0, 0, 9, 9]);
  });
});
