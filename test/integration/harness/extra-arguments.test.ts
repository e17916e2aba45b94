/** Additional CLI arguments against the real tools: the reviewed flags exist, take effect and stay out of sight. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import type { HarnessError } from '../../../server/harness/coding-agent.ts';
import { allowedFlags, checkExtraArguments } from '../../../server/harness/extra-arguments/check.ts';
import {
  codexFeatures,
  codexFeaturesToDisable,
  codexKeys,
} from '../../../server/harness/extra-arguments/flags.ts';
import { harnessesWithArguments, harnessTitles, type Harness } from '../../../server/protocol/vocabulary.ts';
import { fail, roomTool, runCommand, say } from '../../rig/model/steps.ts';
import { toolPath } from '../../rig/tools.ts';
import { only, outcomeOf, useBench, type Bench } from './bench.ts';

async function printed({ environment, project }: Bench, tool: Harness, words: string[]): Promise<string> {
  return (await promisify(execFile)(toolPath(tool), words, { cwd: project.path, env: environment })).stdout;
}

/** Whether each flag in a help text takes a value. */
function flagsIn(help: string): Map<string, boolean> {
  const entries = help.matchAll(/^ {2,6}(-[\w-]+(?:, -[\w-]+)*)([ =]\[?<)?/gm);
  return new Map(
    [...entries].flatMap(([, names, value]) =>
      names!.split(', ').map((name) => [name, value !== undefined] as const),
    ),
  );
}

function assertLast({ processes }: Bench, words: string[]) {
  assert.deepEqual(processes.spawned.at(-1)!.child.spawnargs.slice(-words.length), words);
}

function ledgerOf({ bandHome }: Bench): string {
  const folder = join(bandHome, 'processes');
  const records = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  assert.equal(records.length, 1);
  return records.join('');
}

describe('additional CLI arguments', () => {
  for (const tool of harnessesWithArguments) {
    describe(`in the help of ${harnessTitles[tool]}`, () => {
      const open = useBench(tool);
      it('has every allowed flag, with the same arity', async () => {
        const bench = await open({ tools: [tool] });
        const known = flagsIn(
          await printed(bench, tool, tool === 'codex' ? ['app-server', '--help'] : ['--help']),
        );
        const allowed = allowedFlags(tool);
        assert.notEqual(allowed.length, 0);
        assert.deepEqual(
          allowed.map(({ flag }) => [flag, known.get(flag)]),
          allowed.map(({ flag, takes }) => [flag, takes !== null]),
        );
      });
    });
  }

  describe('on Claude Code', () => {
    const open = useBench('claude-code');

    it('take effect in order, and reach no log, error or record', async () => {
      const bench = await open();
      const debugFile = join(bench.root, 'my "private" notes.log');
      const extraArguments = [
        '--disallowed-tools',
        'WebFetch',
        '--disallowedTools=WebSearch',
        '--betas',
        'private-beta',
        '--debug-file',
        debugFile,
        '--autocompact=200k',
        '--fallback-model',
        'sonnet',
        '--no-chrome',
        '--exclude-dynamic-system-prompt-sections',
        '--max-budget-usd=0.001',
      ];
      checkExtraArguments('claude-code', extraArguments);
      const log: string[] = [];
      const agent = bench.agent({ extraArguments, permission: 'full', log: (line) => log.push(line) });
      const refused = only(await bench.turn(agent, [fail(429, 'No private-beta here.')]), 'error');
      assert.match(refused.message, /No \[argument\] here/);
      const spent = only(await bench.turn(agent, [runCommand('true')]), 'error');
      assert.equal(spent.reason, 'usage-limit');

      assertLast(bench, extraArguments);
      const { tools } = bench.model.requests.at(-1)!;
      assert.deepEqual(
        ['Read', 'WebFetch', 'WebSearch'].filter((name) => tools.includes(name)),
        ['Read'],
      );
      assert.notEqual(readFileSync(debugFile, 'utf8'), '');
      assert.doesNotMatch(
        [...log, refused.message, spent.message, ledgerOf(bench)].join('\n'),
        /private|0\.001/,
      );
    });

    it('are blamed, unquoted, when it refuses one, and cost no conversation', async () => {
      const bench = await open();
      const log: string[] = [];
      const agent = bench.agent({
        extraArguments: ['--autocompact', 'private-size'],
        log: (line) => log.push(line),
      });
      await assert.rejects(agent.start(crypto.randomUUID()), ({ reason, message }: HarnessError) => {
        assert.equal(reason, 'bad-setting');
        assert.match(message, /refused an additional CLI argument/);
        assert.match(log.join('\n'), /\[argument\]/);
        assert.doesNotMatch([...log, message].join('\n'), /private-size|--autocompact/);
        return true;
      });
      assert.equal(bench.processes.spawned.length, 1);
    });
  });

  describe('on Codex', () => {
    const open = useBench('codex');

    it('know every allowed key and feature, take effect in order, and reach no log, error or record', async () => {
      const bench = await open();
      const features = await printed(bench, 'codex', ['features', 'list']);
      for (const feature of [...codexFeatures, ...codexFeaturesToDisable])
        assert.match(features, new RegExp(`^${feature} +(stable|experimental) `, 'm'));

      const values: Record<string, string> = {
        model_provider: 'scripted',
        model_reasoning_summary: 'concise',
        model_verbosity: 'medium',
        project_doc_fallback_filenames: '["private notes.md"]',
        service_tier: 'flex',
      };
      bench.project.write('private notes.md', 'Indent with tabs.');
      // With --strict-config, Codex refuses a key that it does not know.
      const extraArguments = [
        '--strict-config',
        ...codexKeys.flatMap((key) => ['-c', `${key}=${values[key] ?? 100_000}`]),
        '--config=model_verbosity=high',
        '--disable',
        'view_image',
      ];
      checkExtraArguments('codex', extraArguments);
      const log: string[] = [];
      const agent = bench.agent({ extraArguments, model: 'gpt-5.5', log: (line) => log.push(line) });
      assert.equal(outcomeOf(await bench.turn(agent, [say('Done.')])), 'completed');

      assertLast(bench, extraArguments);
      const { body, tools, userTexts } = bench.model.requests.at(-1)!;
      assert.equal(body.text.verbosity, 'high');
      assert.deepEqual(
        ['exec_command', 'view_image'].filter((name) => tools.includes(name)),
        ['exec_command'],
      );
      assert.match(userTexts.join('\n'), /Indent with tabs/);
      const { message } = only(await bench.turn(agent, [fail(400, 'No private notes.md here.')]), 'error');
      assert.match(message, /No \[argument\] here/);
      assert.doesNotMatch([...log, ledgerOf(bench)].join('\n'), /private/);
    });

    it('are blamed, unquoted, when it refuses one', async () => {
      const bench = await open();
      const log: string[] = [];
      const agent = bench.agent({
        extraArguments: ['-c', 'model_verbosity=private-level'],
        log: (line) => log.push(line),
      });
      await assert.rejects(agent.start(), ({ reason, message }: HarnessError) => {
        assert.equal(reason, 'bad-setting');
        assert.match(message, /refused an additional CLI argument/);
        assert.doesNotMatch([...log, message].join('\n'), /private-level|model_verbosity/);
        return true;
      });
    });
  });

  const everyFlag = {
    copilot: [
      '--auto-tier=balance',
      '--context=default',
      '--deny-tool',
      'shell(git push)',
      '--deny-url=example.invalid',
      '--disable-builtin-mcps',
      '--disable-client-telemetry',
      '--disable-mcp-server=tracker',
      '--excluded-tools',
      'glob',
      '--log-dir=../logs',
      '--log-level=error',
      '--max-ai-credits=100',
      '--no-experimental',
      '--secret-env-vars=KEY',
    ],
    omp: [
      '--no-extensions',
      '--no-lsp',
      '--no-prewalk',
      '--no-pty',
      '--no-rules',
      '--no-title',
      '--plan=scripted-2',
      '--service-tier',
      'none',
      '--slow=scripted-2',
      '--smol',
      'scripted-2',
    ],
  };
  for (const tool of ['copilot', 'omp'] as const) {
    describe(`on ${harnessTitles[tool]}`, () => {
      const open = useBench(tool);

      it('leave the role, the room tools and the approvals as they were, with every allowed flag', async () => {
        const bench = await open({ tools: [tool] });
        const extraArguments = everyFlag[tool];
        checkExtraArguments(tool, extraArguments);
        assert.equal(extraArguments.filter((word) => word.startsWith('-')).length, allowedFlags(tool).length);
        const ping = { name: 'ping', description: 'Answers.', input: z.object({}), run: async () => 'pong' };
        const agent = bench.agent({ extraArguments, roomTools: [ping] });
        const events = await bench.turn(agent, [roomTool('ping'), runCommand('touch made'), say('Done.')]);

        assert.equal(outcomeOf(events), 'completed', JSON.stringify(events.at(-2)));
        assert.deepEqual(
          bench.asked.map(({ kind }) => kind),
          ['command'],
        );
        const { tools, toolResults } = bench.model.requests.at(-1)!;
        assert.equal(toolResults[0], 'pong');
        // Band's own `--excluded-tools` takes `task` away, and the person's list must add to it.
        if (tool === 'copilot')
          assert.deepEqual(
            ['glob', 'grep', 'task'].filter((name) => tools.includes(name)),
            ['grep'],
          );
      });
    });
  }
});
