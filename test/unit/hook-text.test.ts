/** Band's hooks in the text of Claude Code's settings. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { hookEvents } from '../../server/harness/hooks/events.ts';
import { hookCommand } from '../../server/harness/hooks/launcher.ts';
import { inspectHooks, withHooks, withoutHooks } from '../../server/harness/hooks/settings-text.ts';

const command = hookCommand("/the owner's/band-team");
const group = (...commands: string[]) => ({
  hooks: commands.map((each) => ({ type: 'command', command: each })),
});
const ours = Object.fromEntries(hookEvents.map((event) => [event, [group(command)]]));
const stateOf = (text: string) => inspectHooks(text, command).state;

describe("the text of Claude Code's settings", () => {
  it('gains five hooks in its own layout, and is the same again once they are removed', () => {
    const list = fc.array(fc.constantFrom(group('lint'), { matcher: 'Bash', ...group('a', 'b') }, group()), {
      maxLength: 2,
    });
    const hooks = fc.dictionary(fc.constantFrom(...hookEvents, 'SessionStart'), list);
    const settings = fc.record(
      { model: fc.string(), hooks, env: fc.constant({ A: 'é' }) },
      { requiredKeys: [] },
    );
    const layout = fc.tuple(
      fc.constantFrom('', '  ', '    ', '\t'),
      fc.constantFrom('\n', '\r\n'),
      fc.boolean(),
    );
    fc.assert(
      fc.property(settings, layout, (before, [step, lineBreak, endsInBreak]) => {
        const write = (value: object) =>
          (JSON.stringify(value, null, step) + (endsInBreak ? '\n' : '')).replaceAll('\n', lineBreak);
        const after = { ...before, hooks: { ...before.hooks } };
        for (const event of hookEvents) after.hooks[event] = [...(after.hooks[event] ?? []), group(command)];

        const { text, empties } = withHooks(write(before), command);
        assert.deepEqual(JSON.parse(text), JSON.parse(write(after)));
        if (Object.keys(before).length > 0) assert.equal(text, write(after));
        assert.deepEqual([stateOf(write(before)), stateOf(text)], ['absent', 'installed']);
        assert.equal(withHooks(text, command).text, text);
        assert.equal(withoutHooks(text, empties), write(before));
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  it('keeps odd spacing, escapes, large numbers and repeated keys', () => {
    for (const before of [
      ' {\n}  ',
      '{ "a" : 1e400 ,"b":"\\u00e9\\/", "n": 12345678901234567890 }',
      '{"hooks": { \n\n }, "z": 1}',
      '{"hooks":{"Stop":[  ] , "PreToolUse": [ 7, null ]}}',
      '{"hooks": 1, "hooks": {"Stop": [{"hooks": {}}], "Stop": []}}',
      '{\r\t"__proto__": {}\r}',
    ]) {
      const { text, empties } = withHooks(before, command);
      assert.deepEqual(JSON.parse(text).hooks.Stop, [group(command)], before);
      assert.equal(withoutHooks(text, empties), before);
    }
  });

  it('keeps what the person has changed since', () => {
    const { text, empties } = withHooks('{"hooks": {"PreToolUse": []}}', command);
    const { hooks } = JSON.parse(text);
    hooks.Stop[0].hooks.push({ type: 'command', command: 'say done' });
    hooks.PostToolUse.push(group('lint'));
    hooks.PermissionRequest[0].hooks[0].timeout = 5;
    const changed = JSON.stringify({ model: 'opus', hooks }, null, 4);
    assert.equal(withHooks(changed, command).text, changed);
    const left = { PreToolUse: [], PostToolUse: [group('lint')], Stop: [group('say done')] };
    assert.equal(withoutHooks(changed, empties), JSON.stringify({ model: 'opus', hooks: left }, null, 4));
  });

  it('has a partial, doubled or older install mended, and removed with no empty list left', () => {
    const older = JSON.stringify({
      hooks: {
        Stop: [group(hookCommand('/older/home'), 'say done')],
        PreToolUse: [{ matcher: 'Bash', ...group(command) }],
        PostToolUse: [group(command), group(command), group(hookCommand('/another/home'))],
      },
    });
    assert.equal(stateOf(older), 'partial');
    const { text } = withHooks(older, command);
    assert.deepEqual(JSON.parse(text).hooks, { ...ours, Stop: [group('say done'), group(command)] });
    for (const each of [older, text]) {
      assert.equal(withoutHooks(each, {}), JSON.stringify({ hooks: { Stop: [group('say done')] } }));
    }
  });

  it('keeps a `band notify` that the person wrote, through install and removal', () => {
    const own = { Stop: [group('/usr/local/bin/band notify')], Notification: [group('band notify')] };
    const before = JSON.stringify({ hooks: own });
    const { text, empties } = withHooks(before, command);
    assert.deepEqual(JSON.parse(text).hooks, { ...ours, ...own, Stop: [...own.Stop, group(command)] });
    assert.equal(withoutHooks(text, empties), before);
  });
});
