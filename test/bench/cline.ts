/** Delegation in Cline's own teams, from the lead to one teammate. */
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { rawTool, say } from '../rig/model/steps.ts';
import { RunningCommand } from '../rig/running-command.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { installPackage } from '../rig/tools.ts';
import { pauseBetween, using } from './measuring.ts';
import { FIRST_WORDS, HOPS, markerOf, Stopwatch } from './relay.ts';

/** Returns the folder that it is in. */
export function installCline(): string {
  return installPackage('cline', { npmPackage: 'cline', version: '3.0.76', command: 'cline' });
}

export function delegateInCline(runMode: 'sync' | 'async'): Promise<number[]> {
  const program = join(installCline(), 'node_modules', '.bin', 'cline');
  return using(createSandbox({ tools: [] }), async ({ model, environment, project, home }) => {
    const stopwatch = new Stopwatch();
    const teammate = new EventEmitter();
    let delivered: Promise<unknown> | undefined;
    model.respond(markerOf('Pong'), (request) => {
      if (stopwatch.receive(request)) teammate.emit('received');
      return say('Done.');
    });
    model.script('', [
      rawTool('team_spawn_teammate', { agentId: 'pong', rolePrompt: `${markerOf('Pong')} a runner.` }),
    ]);
    model.respond('', async () => {
      await delivered;
      await pauseBetween(300, 700);
      if (stopwatch.hop === HOPS) return say('Done.');
      delivered = once(teammate, 'received');
      const task = stopwatch.send();
      return rawTool('team_run_task', { agentId: 'pong', task, runMode, continueConversation: true });
    });

    const cline = async (...words: string[]) => {
      const command = new RunningCommand([program, ...words, '--data-dir', join(home, 'cline')], {
        cwd: project.path,
        env: { ...environment, CLINE_NO_AUTO_UPDATE: '1', CLINE_TELEMETRY_DISABLED: '1' },
      });
      command.end();
      const { code, stdout, stderr } = await command.finished;
      assert.equal(code, 0, stdout.slice(-2000) + stderr);
    };
    const provider = ['--provider', 'openai-compatible', '--baseurl', `${model.url}/cline/v1`];
    await cline('auth', ...provider, '--apikey', 'dummy', '--modelid', 'scripted');
    await cline('--act', '--json', '--team-name', 'bench', FIRST_WORDS);
    assert.equal(stopwatch.hop, HOPS);
    return stopwatch.milliseconds;
  });
}
