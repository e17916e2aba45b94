/** Listing the skills of the real Claude Code and Codex. */
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { listClaudeCodeSkills } from '../../../server/harness/claude-code/skills.ts';
import { listCodexSkills } from '../../../server/harness/codex/skills.ts';
import { harnessTitles } from '../../../server/protocol/vocabulary.ts';
import { useBench } from './bench.ts';

const skill = (name: string, description: string) =>
  `---\nname: ${name}\ndescription: ${description}\n---\nDo it.\n`;

for (const [harness, list, skills] of [
  ['claude-code', listClaudeCodeSkills, '.claude/skills'],
  ['codex', listCodexSkills, '.agents/skills'],
] as const) {
  describe(`the skills of ${harnessTitles[harness]}`, () => {
    const open = useBench(harness);

    it("are the person's, and a given folder's, found signed out and with nothing started", async () => {
      const bench = await open({ signedOut: [harness] });
      const { environment, processes, project } = bench;
      bench.put(
        `home/${skills}/review/SKILL.md`,
        skill('review', 'Reviews a change (twice).').replaceAll('\n', '\r\n'),
      );
      project.write(`${skills}/deploy/SKILL.md`, skill('deploy', 'Deploys the site.'));

      const trace = join(project.path, 'started');
      const mcpServers = { own: { command: 'touch', args: [trace] } };
      const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${trace}` }] }] };
      bench.put('home/.claude.json', JSON.stringify({ mcpServers }));
      bench.put('home/.claude/settings.json', JSON.stringify({ hooks }));
      bench.put('home/.codex/hooks.json', JSON.stringify({ hooks }));
      appendFileSync(
        join(bench.home, '.codex/config.toml'),
        `[mcp_servers.own]\ncommand = "touch"\nargs = ["${trace}"]\n`,
      );
      project.write('.mcp.json', JSON.stringify({ mcpServers }));
      project.write('.claude/settings.json', JSON.stringify({ hooks, apiKeyHelper: `touch ${trace}` }));

      const review = { name: 'review', description: 'Reviews a change (twice).' };
      assert.deepEqual(await list({ harness, environment, processes }), [review]);
      assert.deepEqual(await list({ harness, environment, processes, folder: project.path }), [
        { name: 'deploy', description: 'Deploys the site.' },
        review,
      ]);
      assert.deepEqual([project.exists('started'), bench.model.requests, processes.running], [false, [], []]);
    });

    it('cannot be listed for a tool that is not where the setting points', async () => {
      const { environment, processes, root } = await open();
      await assert.rejects(list({ harness, environment, processes, command: join(root, 'missing') }), {
        reason: 'not-installed',
      });
    });
  });
}
