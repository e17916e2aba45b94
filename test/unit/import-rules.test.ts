import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

describe('the import rules', () => {
  const forbidden = {
    'server/team/up.ts': '../editor/client.ts',
    'server/team/session/store.ts': '../../hub/store/store.ts',
    'server/team/session/adapter.ts': '../../harness/codex/agent.ts',
    'server/team/sdk.ts': '@anthropic-ai/claude-agent-sdk',
    'server/hub/store/harness.ts': '../../harness/coding-agent.ts',
    'server/harness/team.ts': '../team/team.ts',
    'server/team/account.ts': '../account/accounts.ts',
    'server/account/editor.ts': '../editor/client.ts',
    'server/editor/rooms/web.ts': '../../web/tab.ts',
    'server/hub/web.ts': '../web/web-app.ts',
    'server/web/store.ts': '../hub/store/store.ts',
    'server/editor/editor.ts': 'vscode',
    'server/protocol/node.ts': 'node:fs/promises',
    'client/sdk/team.ts': '../../server/team/team.ts',
    'client/terminal/editor.ts': 'vscode',
    'client/ui/node.ts': 'node:fs',
    'client/ui/skills.ts': '../../server/skills/source.ts',
    'server/skills/roles.ts': '../roles/role-text.ts',
  };
  const allowed = {
    'server/team/session/hub.ts': '../../hub/client/hub.ts',
    'client/vscode/editor.ts': 'vscode',
    'client/terminal/skills.ts': '../../server/skills/source.ts',
    'client/ui/room/protocol.ts': '../../../server/protocol/index.ts',
  };

  it('refuse each import that runs the wrong way, and no other', () => {
    const folder = mkdtempSync(join(tmpdir(), 'band-imports-'));
    try {
      copyFileSync('.oxlintrc.json', join(folder, '.oxlintrc.json'));
      for (const [file, source] of Object.entries({ ...forbidden, ...allowed })) {
        mkdirSync(dirname(join(folder, file)), { recursive: true });
        writeFileSync(join(folder, file), `import { thing } from '${source}';\nexport const used = thing;\n`);
      }
      const linter = resolve('node_modules/oxlint/bin/oxlint');
      const { stdout } = spawnSync(process.execPath, [linter, '--format', 'json'], {
        cwd: folder,
        encoding: 'utf8',
      });
      const refused = JSON.parse(stdout).diagnostics.filter(({ code }) =>
        code.includes('no-restricted-imports'),
      );
      assert.deepEqual(new Set(refused.map(({ filename }) => filename)), new Set(Object.keys(forbidden)));
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
});
