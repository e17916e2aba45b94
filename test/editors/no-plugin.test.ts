/** Real Neovim, Helix and Emacs, each with only its lines from docs/editors.md, through a task with an approval. */
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { roomChanged, watchServer } from '../../server/protocol/index.ts';
import type { Band } from '../rig/band.ts';
import { documentedSetUp } from '../rig/lsp-editor.ts';
import { editFile, runCommand, say } from '../rig/model/steps.ts';
import { useNeovim } from '../rig/neovim.ts';
import { requireProgram } from '../rig/prerequisite.ts';
import { ENGINEER, engineer, useTeams, watchRoom } from '../rig/team.ts';
import { useTmux } from '../rig/tmux.ts';

const TASK = 'Make the "marker" file';
const REPLY = 'The marker is there.';

describe('editors with no plugin', () => {
  const makeTeam = useTeams();

  /** Also gives the room, once there is one, as a second client sees it. */
  async function prepare() {
    const band = await makeTeam([engineer], { files: { 'main.js': 'const answer = 41;\n' } });
    band.model.script(ENGINEER, [runCommand('touch marker'), say(REPLY)]);
    const client = await band.connect();
    const created = new Promise<string>((resolve) => client.on(roomChanged, ({ room }) => resolve(room.id)));
    await client.request(watchServer, {});
    return { band, seenElsewhere: async () => watchRoom(client, await created) };
  }

  async function checkEnd(band: Band, room: Awaited<ReturnType<typeof watchRoom>>) {
    await room.until(() => room.messages().length === 2);
    assert.deepEqual(
      room.messages().map(({ text }) => text),
      [TASK, REPLY],
    );
    assert.ok(band.project.exists('marker'));
  }

  describe('Neovim', () => {
    const startNeovim = useNeovim();

    it('asks for trust, runs a task and a follow-up with approvals, and shows the room as it goes', async () => {
      const { band, seenElsewhere } = await prepare();
      const neovim = await startNeovim(band, {
        init: documentedSetUp('lua'),
        words: ['main.js'],
        columns: 150,
      });
      await neovim.until("vim.lsp.get_clients({ name = 'band' })[1] ~= nil");
      await neovim.type(`:Band ask ${TASK}<CR>`);
      await neovim.sees(/Trust \S+project and all below it\?[^]*1: Trust\s+2: Cancel/);
      await neovim.type('1<CR>');

      const room = await seenElsewhere();
      await neovim.sees(
        /Engineer wants to run: touch marker[^]*1: Allow once\s+2: Allow for session\s+3: Deny/,
      );
      await room.approval('Run touch marker');
      assert.ok(!band.project.exists('marker'));
      await neovim.type('1<CR>');
      await checkEnd(band, room);
      await neovim.sees(`Band: Engineer: ${REPLY}`);
      await neovim.type('<Esc>');
      await neovim.sees(`> ${REPLY}`);

      band.model.script(ENGINEER, [editFile('main.js', '41', '42'), say('It is 42 now.')]);
      await neovim.type('Vgra');
      await neovim.sees(/1: Band: Ask the team about this selection/);
      await neovim.type('1<CR><Esc>');
      await neovim.sees(/\+const answer = 42;[^]*edit main\.js \(\+1 -1\)[^]*1: Allow once/);
      const question = await room.until(() => room.messages()[2]);
      assert.match(question.text, /`main\.js:1`\n```javascript\nconst answer = 41;\n```/);
      await neovim.type('1<CR>');
      await neovim.sees('Band: Engineer: It is 42 now.');
      await neovim.type('<Esc>');
      await neovim.until("vim.list_contains(vim.fn.getbufline('transcripts', 1, '$'), '> It is 42 now.')");
      assert.equal(band.project.read('main.js'), 'const answer = 42;\n');

      // One that comes while the person types must not take a typed 1 and Enter for its answer.
      band.model.script(ENGINEER, [runCommand('touch later'), say('Never said.')]);
      await neovim.type(':enew<CR>i');
      await neovim.until("vim.fn.mode() == 'i'");
      await room.send('One more file');
      await neovim.until("vim.fn.execute('messages'):find('touch later · Answer with a code action')");
      await neovim.type('x = 1<CR>');
      await neovim.until("vim.fn.getline(1) == 'x = 1' and vim.fn.line('$') == 2");
      assert.equal((await room.approval('Run touch later')).ending, null);
    });
  });

  describe('Helix', () => {
    const startInTmux = useTmux();
    const helix = useEditor('helix', 'hx');

    it('is told how to trust, answers an approval with a code action, and shows the room', async () => {
      const { band, seenElsewhere } = await prepare();
      writeInHome(band, '.config/helix/languages.toml', documentedSetUp('toml'));
      const screen = await startInTmux(band, [helix(), 'main.js']);
      const enter = async (line: string) => {
        await screen.type(line);
        await screen.press('Enter');
      };
      const ask = `:lsp-workspace-command band.ask ${JSON.stringify(TASK)}`;
      await screen.sees(/const answer/);
      // Helix shows no sign that a server is ready, and until then knows none of its commands.
      for (let answer = ''; !/not trusted\. Run band\.trust/.test(answer);) {
        await screen.type(ask);
        await screen.sees(/^:lsp-workspace-command.*file"/m);
        await screen.press('Enter');
        answer = await screen.sees(/not trusted|not supported/);
      }
      await enter(':lsp-workspace-command band.trust');
      await screen.sees(/Agents may now run in/);
      await enter(ask);

      const room = await seenElsewhere();
      await screen.sees(/Engineer wants to run: touch marker · Answer with a code action/);
      await screen.press('Space', 'a');
      await screen.sees(/Band: Allow once · Engineer wants to run: touch marker/);
      await screen.press('Enter');
      await checkEnd(band, room);
      await screen.sees(/Band: Engineer: The marker is there\./);
      await enter(':reload');
      await screen.sees(/> The marker is there\./);
    });
  });

  describe('Emacs', () => {
    const startInTmux = useTmux();
    const emacs = useEditor('emacs', 'emacs');

    it('asks for trust and for an approval, which a stray Enter leaves waiting, and shows the room', async () => {
      const { band, seenElsewhere } = await prepare();
      const quiet = '(setq inhibit-startup-screen t native-comp-jit-compilation nil)\n';
      writeInHome(band, '.emacs.d/init.el', quiet + documentedSetUp('elisp'));
      const screen = await startInTmux(band, [emacs(), '-nw', 'main.js']);
      const enter = async (line: string, ...keysBefore: string[]) => {
        if (keysBefore.length > 0) await screen.press(...keysBefore);
        await screen.type(line);
        await screen.press('Enter');
      };
      await screen.sees(/const answer/);
      await enter('band-ask', 'M-x');
      await enter(TASK);
      await screen.sees(/Trust \S+project and all below it\?[^]*Choose an option: Not now/);
      await enter('Trust', 'C-a', 'C-k');

      const room = await seenElsewhere();
      await screen.sees(/Engineer wants to run: touch marker[^]*Choose an option: Not now/);
      await screen.press('Enter');
      await screen.sees(/Answer with a code action, band.approve or/);
      await room.approval('Run touch marker');
      await enter('band', 'M-x');
      await screen.sees(/^Band: *$/m);
      await enter('approve');
      await checkEnd(band, room);
      await screen.sees(/> The marker is there\./);
    });
  });
});

function useEditor(conda: string, command: string): () => string {
  let program = '';
  before(function () {
    const cache = process.env.BAND_TEST_CACHE ?? join(homedir(), '.cache', 'band-test');
    const prefix = join(cache, conda);
    program = requireProgram(this, {
      names: [join(prefix, 'bin', command)],
      install: `Run: micromamba create --prefix ${prefix} --channel conda-forge ${conda}`,
    });
  });
  return () => program;
}

function writeInHome({ home }: Band, path: string, text: string): void {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), text);
}
