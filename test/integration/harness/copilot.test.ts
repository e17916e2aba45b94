/** What is Copilot CLI's own: its patches, its list of models, its background commands and its arguments. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { inspectTool } from '../../../server/harness/inspect-tool.ts';
import { hold, rawTool, say } from '../../rig/model/steps.ts';
import { blocksOf, only, outcomeOf, useBench } from './bench.ts';

describe('Copilot CLI', () => {
  const open = useBench('copilot');

  it("shows a GPT model's patch as one change for each file, and none of its notices as text", async () => {
    const bench = await open({ files: { 'old.txt': 'Old\n', 'README.md': '# Project\n' } });
    const patch = [
      '*** Begin Patch',
      '*** Update File: README.md',
      '@@',
      '-# Project',
      '+# Other',
      '*** Delete File: old.txt',
      '*** Add File: new.txt',
      '+New',
      '*** End Patch',
    ].join('\n');
    const events = await bench.turn(bench.agent({ model: 'gpt-5.4' }), [
      rawTool('apply_patch', { input: patch }),
      say('Info: done.'),
    ]);

    assert.deepEqual(bench.asked, [
      {
        kind: 'edit',
        changes: [
          {
            path: join(bench.project.path, 'README.md'),
            change: 'update',
            diff: '@@\n-# Project\n+# Other\n',
          },
          { path: join(bench.project.path, 'old.txt'), change: 'delete', diff: '@@ -1,1 +0,0 @@\n-Old\n' },
          { path: join(bench.project.path, 'new.txt'), change: 'add', diff: '@@ -0,0 +1,1 @@\n+New\n' },
        ],
      },
    ]);
    assert.equal(bench.project.git('status', '--porcelain'), ' M README.md\n D old.txt\n?? new.txt');
    assert.equal(only(events, 'tool-use').summary, 'README.md, old.txt, new.txt');
    assert.deepEqual(blocksOf(events), ['Info: done.']);
  });

  it('checks a model against its list where it has one, and refuses an effort for an unknown model', async () => {
    const bench = await open();
    await assert.rejects(bench.agent({ model: 'mystery', effort: 'high' }).start(), {
      reason: 'bad-setting',
    });

    const {
      COPILOT_PROVIDER_BASE_URL: baseUrl,
      COPILOT_MODEL: _model,
      COPILOT_PROVIDER_API_KEY: apiKey,
      ...rest
    } = bench.environment;
    const providers = [{ name: 'own', type: 'openai', baseUrl, apiKey }];
    const models = ['first', 'second'].map((id) => ({ id, provider: 'own' }));
    const environment = {
      ...rest,
      COPILOT_PROVIDERS_CONFIG: bench.put('providers.json', JSON.stringify({ providers, models })),
    };
    const report = await inspectTool({ harness: 'copilot', environment, processes: bench.processes });
    assert.deepEqual(
      report.models.map(({ id }) => id).filter((id) => id !== 'auto'),
      ['own/first', 'own/second'],
    );

    await assert.rejects(bench.agent({ environment, model: 'third' }).start(), {
      reason: 'bad-setting',
      message: /third/,
    });
    await bench.turn(bench.agent({ environment, model: 'own/second' }), [say('Second.')]);
    assert.equal(bench.model.requests[0]!.model, 'second');
    assert.equal(bench.project.exists('../home/.copilot/settings.json'), false);
  });

  it('ends a background command when its turn is aborted', async () => {
    const bench = await open();
    const agent = bench.agent({ permission: 'full' });
    const long = await bench.longCommand();
    const silence = hold(say('Never sent.'));
    const background = rawTool('bash', { command: long.command, description: 'Run it', mode: 'async' });
    const turn = bench.turn(agent, [background, silence]);
    await Promise.all([long.started, silence.reached]);
    await agent.abort();
    assert.equal(outcomeOf(await turn), 'aborted');
    await long.gone;
  });

  it('gets additional arguments last and in order, and they reach no error or log', async () => {
    const bench = await open();
    const lines: string[] = [];
    const extraArguments = ['--log-level', 'private-value', '--no-color'];
    const starting = bench.agent({ extraArguments, log: (line) => lines.push(line) }).start();
    await assert.rejects(starting, (error: Error) => lines.push(error.message) > 0);
    assert.deepEqual(bench.processes.spawned[0]!.child.spawnargs.slice(-3), extraArguments);
    assert.match(lines.join(), /refused an additional CLI argument.*\[argument\]/s);
    assert.doesNotMatch(lines.join(), /private-value/);
  });
});
