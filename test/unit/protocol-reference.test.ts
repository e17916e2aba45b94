/** The protocol's reference is what its generator makes of today's declarations, and leaves none out. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as z from 'zod';

const root = fileURLToPath(new URL('../..', import.meta.url));
const read = (...path: string[]) => fs.readFileSync(join(...path), 'utf8').replaceAll('\r\n', '\n');

describe('the protocol reference', () => {
  const page = read(root, 'docs', 'protocol.md');
  const schema = JSON.parse(read(root, 'docs', 'protocol.schema.json'));

  it('is not stale', () => {
    const out = fs.mkdtempSync(join(tmpdir(), 'band-reference-'));
    try {
      execFileSync(process.execPath, [join(root, '.scripts', 'protocol-reference.js'), '--out', out]);
      for (const name of ['protocol.md', 'protocol.schema.json']) {
        const isFresh = read(out, name) === read(root, 'docs', name);
        assert.ok(isFresh, `docs/${name} is stale. Run: node .scripts/protocol-reference.js`);
      }
    } finally {
      fs.rmSync(out, { recursive: true });
    }
  });

  it('has every message that the source declares, with its direction', () => {
    const folder = join(root, 'server', 'protocol');
    // The web app's own message is between two halves of one build, and promised to nobody.
    const sources = fs.readdirSync(folder).filter((file) => file.endsWith('.ts') && file !== 'web.ts');
    const declared = sources.flatMap((file) =>
      [...read(folder, file).matchAll(/define(Request|Notification)\(\s*'(.+?)'/g)].map(
        ([, kind, method]) => `${method} ${kind}`,
      ),
    );
    const documented = [...page.matchAll(/^### `(.+)`\n\n\*\*(\w+)\.\*\* (?:\w+ to server|Server to )/gm)];
    assert.deepEqual(documented.map(([, method, kind]) => `${method} ${kind}`).sort(), declared.toSorted());
    const inSchema = schema.anyOf.map(({ $ref }) => {
      const key = $ref.split('/').pop();
      return `${schema.$defs[key].title} ${schema.$defs[`${key}.result`] ? 'Request' : 'Notification'}`;
    });
    assert.deepEqual(inSchema.sort(), declared.toSorted());
  });

  it('has a schema that tells good messages from bad ones, and carries the comments on fields', () => {
    const message = z.fromJSONSchema(schema);
    const fits = (method: string, params?: object) =>
      message.safeParse({ jsonrpc: '2.0', id: 1, method, params }).success;
    assert.deepEqual(
      [
        fits('room/create', { text: 'Fix it', aFieldOfTheFuture: 1 }),
        fits('approval/answer', { approvalId: 'a', answer: { decision: 'allow' } }),
        fits('room/list'),
        fits('room/create', { text: 1 }),
        fits('approval/answer', { approvalId: 'a', answer: { decision: 'maybe' } }),
        fits('room/nothing', {}),
      ],
      [true, true, true, false, false, false],
    );
    assert.match(schema.$defs['room.send.params'].properties.text.description, /address people and agents/);
  });
});
