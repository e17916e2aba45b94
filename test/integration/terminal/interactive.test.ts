/** `band run` on a real pseudo-terminal. */
import assert from 'node:assert/strict';
import { type Band, createBand } from '../../rig/band.ts';
import { editFile, fail, hold, rawTool, readFile, runCommand, say } from '../../rig/model/steps.ts';
import { requireProgram } from '../../rig/prerequisite.ts';

const APPROVAL_PROMPT = /Allow\? .* › /;
const REPLY_PROMPT = /Reply \(.*\) › /;

describe('band run on a terminal', () => {
  let band: Band;
  before(function () {
    // The `script` of macOS takes other options, and comes without `scriptreplay`.
    requireProgram(this, { names: ['scriptreplay'], install: "Install util-linux (Debian's bsdutils)." });
  });
  beforeEach(async () => {
    band = await createBand({ tools: ['claude-code'], files: { 'colour.txt': 'red\n' } });
    await band.run(['agent', 'add', 'Engineer', '--harness', 'claude-code']);
  });
  afterEach(() => band.dispose());

  it('shows a coloured diff, takes an answer and a pasted reply, and ends with time and cost', async () => {
    band.model.script('', [
      readFile('colour.txt'),
      editFile('colour.txt', 'red', 'green'),
      say('Green now.'),
      say('Noted.'),
    ]);
    const run = band.startOnTerminal(['run', 'Paint it']);
    await run.waitForText(/Edit colour\.txt[^]*-red[^]*\+green[^]*Allow\? .* › /);
    assert.ok(run.stdout.includes('\x1b[32m+green'));
    run.write('y\r');
    await run.waitForText(/Green now\.[^]*Reply \(Enter to finish\) › /);
    run.write('Line one\rLine two\r');
    await run.waitForText(/Noted\.[^]*Reply .* › /);
    run.write('\r');
    await run.waitForText(/Finished · [\d. mins]+ · <?\$\d/);

    assert.deepEqual([(await run.finished).code, band.project.read('colour.txt')], [0, 'green\n']);
    assert.match(band.model.requests.at(-1)?.latestInput ?? '', /Line one\nLine two/);
  });

  it('ignores keys typed before the prompt, and passes on the reason for a denial', async () => {
    const turn = hold(runCommand('touch marker'));
    band.model.script('', [turn, say('Understood.')]);
    const run = band.startOnTerminal(['run', 'Work']);
    await run.waitForText(/Engineer is (starting|thinking)/);
    run.write('y\r');
    await turn.reached;
    await run.waitForText(/Engineer is thinking/);
    turn.release();
    await run.waitForText(APPROVAL_PROMPT);
    run.write('\r');
    await run.waitForText(APPROVAL_PROMPT);
    run.write('n\r');
    await run.waitForText(/Reason for the agent.* › /);
    run.write('Not that file\r');
    await run.waitForText(REPLY_PROMPT);

    assert.equal(band.project.exists('marker'), false);
    assert.match(band.model.requests.at(-1)?.latestInput ?? '', /Not that file/);
  });

  it('drops a prompt that was answered elsewhere', async () => {
    band.model.script('', [runCommand('touch marker'), say('Done.')]);
    const run = band.startOnTerminal(['run', 'Work']);
    await run.waitForText(APPROVAL_PROMPT);
    await band.run(['approve', (await band.run(['approvals', '--json'])).events[0]?.id]);
    await run.waitForText(/allowed once[^]*Done\.[^]*Reply .* › /);
    assert.ok(band.project.exists('marker'));
  });

  it('stops on Ctrl+C at a prompt, and allows nothing', async () => {
    band.model.script('', [runCommand('touch marker')]);
    const run = band.startOnTerminal(['run', 'Work']);
    await run.waitForText(APPROVAL_PROMPT);
    run.write('y\x03');
    await run.waitForText(/Stopped · [^]*band run --room \w{8}/);

    assert.deepEqual([(await run.finished).code, band.project.exists('marker')], [130, false]);
    assert.equal((await band.run(['server', 'status', '--json'])).events[0]?.sessions, 0);
  });

  it('ends as finished on Ctrl+C at the reply prompt', async () => {
    band.model.script('', [say('Done.')]);
    const run = band.startOnTerminal(['run', 'Work']);
    await run.waitForText(REPLY_PROMPT);
    run.write('\x03');
    const { code, stdout } = await run.finished;
    assert.deepEqual([code, stdout.match(/Finished|Stopped/g)], [130, ['Finished']]);
  });

  it('asks for the task and for the answer to a question, and offers a retry', async () => {
    const options = ['Red', 'Green'].map((label) => ({ label, description: label }));
    const questions = [{ question: 'Which colour?', header: 'Colour', options, multiSelect: false }];
    band.model.script('', [
      fail(400, 'The model is unwell'),
      rawTool('AskUserQuestion', { questions }),
      say('Done.'),
    ]);
    const run = band.startOnTerminal(['run']);
    await run.waitForText(/Task › /);
    run.write('Paint it\r');
    await run.waitForText(/The model is unwell[^]*r to retry.* › /);
    run.write('r\r');
    await run.waitForText(/Which colour\?[^]*2\. Green[^]*Answer .* › /);
    run.write('2\r');
    await run.waitForText(/answered: Green[^]*Done\.[^]*Reply .* › /);
    run.write('\x04');
    assert.equal((await run.finished).code, 0);
  });

  it("shows a model's escape sequences as text, and no colour with NO_COLOR", async () => {
    band.model.script('', [say('\x1b[31mRed \u202etxet\x1b]0;title\x07')]);
    const run = band.startOnTerminal(['run', 'Work'], { environment: { NO_COLOR: '1' } });
    await run.waitForText(REPLY_PROMPT);
    assert.ok(run.stdout.includes('<U+001B>[31mRed <U+202E>txet<U+001B>]0;title<U+0007>'), run.stdout);
    assert.doesNotMatch(run.stdout, /\p{Cc}\[\d+m/u);
  });
});
