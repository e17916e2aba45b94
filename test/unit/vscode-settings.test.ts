/** VS Code's `band.*` settings: the manifest against the server's table, and what is written through. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPackageRoot } from '../../client/sdk/index.ts';
import { SettingsWriter } from '../../client/vscode/settings-writer.ts';
import { SettingsFile } from '../../server/settings/settings.ts';
import { convert, definitions } from '../../server/settings/table.ts';

describe("the extension's settings", () => {
  let root: string;
  let file: SettingsFile;
  let warnings: string[];
  beforeEach(() => {
    root = fs.mkdtempSync(join(tmpdir(), 'band-'));
    file = new SettingsFile(join(root, 'settings.json'));
    warnings = [];
  });
  afterEach(() => fs.rmSync(root, { recursive: true }));

  /** A new window connects, in which the person has set just these. */
  async function connectWith(values: Record<string, unknown>, home = root) {
    await new SettingsWriter({
      recordPath: join(root, 'storage', 'written.json'),
      home,
      chosen: () => Object.fromEntries(definitions.map(({ key }) => [key, values[key]])),
      warn: (problem) => warnings.push(problem),
    }).writeChanges((key, value) => file.set(key, value));
  }

  it("are the server's, with the same defaults and words, and no repository can set them", () => {
    const manifest = JSON.parse(fs.readFileSync(join(findPackageRoot(), 'package.json'), 'utf8'));
    const declared = Object.entries<Record<string, unknown>>(manifest.contributes.configuration.properties);
    assert.deepEqual(
      Object.fromEntries(
        declared.map(([name, { type, default: value, scope, description }]) => [
          name,
          { type: String(type).replace('integer', 'number'), value, scope, description },
        ]),
      ),
      Object.fromEntries(
        definitions.map((definition) => {
          const { key, description } = definition;
          // The settings editor gives an emptied field as null only where the type allows that.
          const unset = convert(definition, 1).value === 1 ? null : '';
          const { value = unset } = convert(definition, null);
          const type = value === null ? 'number,null' : typeof value;
          return [`band.${key}`, { type, value, scope: 'machine', description }];
        }),
      ),
    );
  });

  it('write a change once, and leave alone what `band config` set', async () => {
    await file.set('agents.keepRunning', true);
    await connectWith({ 'agents.reloadGraceSeconds': 60 });
    assert.deepEqual((await file.read()).agents, {
      releaseIdleSeconds: 900,
      preventIdleSleep: false,
      keepRunning: true,
      reloadGraceSeconds: 60,
      stallSeconds: 300,
    });

    await file.set('agents.reloadGraceSeconds', 90);
    await connectWith({ 'agents.reloadGraceSeconds': 60 });
    assert.equal((await file.read()).agents.reloadGraceSeconds, 90);

    await connectWith({}, join(root, 'another-home'));
    assert.equal((await file.read()).agents.reloadGraceSeconds, 90);

    await connectWith({});
    assert.deepEqual((await file.read()).agents, {
      releaseIdleSeconds: 900,
      preventIdleSleep: false,
      keepRunning: true,
      reloadGraceSeconds: 30,
      stallSeconds: 300,
    });
    assert.deepEqual(warnings, []);
  });

  it('lift a budget that is emptied or reset, and keep one that is given no sense', async () => {
    await file.set('budgets.dailyUsd', 20);
    const kept = { dailyUsd: 20 };
    for (const [given, budgets] of [
      [null, kept],
      [undefined, kept],
      [0, { ...kept, roomUsd: 2.5 }],
    ] as const) {
      await connectWith({ 'budgets.roomUsd': 2.5, 'budgets.dailyUsd': null });
      await connectWith({ 'budgets.roomUsd': given, 'budgets.dailyUsd': null });
      assert.deepEqual((await file.read()).budgets, budgets);
    }
    assert.match(warnings.join('\n'), /^.*band\.budgets\.roomUsd.*above 0.*$/);
  });

  it('count a notification setting that is neither on nor off as off', async () => {
    for (const value of ['true', 1, null, []]) {
      await connectWith({ 'notifications.mentions': true });
      assert.equal((await file.read()).notifications.mentions, true);
      await connectWith({ 'notifications.mentions': value });
      assert.deepEqual((await file.read()).notifications, {
        approvals: true,
        mentions: false,
        attention: true,
      });
    }
  });

  it('name a bad value and still write the others', async () => {
    await connectWith({
      'codingAgents.codex.model': ['a'],
      'agents.reloadGraceSeconds': -1,
      'toolReporting.enabled': true,
    });
    assert.match(
      warnings.join('\n'),
      /^.*band\.codingAgents\.codex\.model.*one value.*\n.*from 0 to 86400.*$/,
    );
    assert.equal((await file.read()).toolReporting.enabled, true);
  });

  it('try again after the settings file could not be changed', async () => {
    fs.writeFileSync(file.path, '{ broken');
    await connectWith({ 'agents.keepRunning': true });
    assert.equal(warnings.length, 1);
    fs.rmSync(file.path);
    await connectWith({ 'agents.keepRunning': true });
    assert.equal((await file.read()).agents.keepRunning, true);
  });
});
