/** The grammar of `band sessions`. */
import { Option, type Command } from 'commander';
import { ApprovalPolicy } from '../../../server/protocol/host.ts';
import { Harness } from '../../../server/protocol/vocabulary.ts';
import { choiceOption, parseId, wholeNumberFrom } from '../arguments.ts';
import { printing } from './declare.ts';

const ID = 'an id from "band sessions", its start, or "latest"';

export function addSessions(program: Command): void {
  const load = (): Promise<typeof import('../commands/sessions.ts')> => import('../commands/sessions.ts');
  const declare = (parent: Command, name: string, description: string): Command =>
    printing(parent, name, description).addOption(
      choiceOption('--harness <tool>', "only this coding tool's sessions", Harness.options),
    );
  const listing = (command: Command): Command =>
    command
      .option('--limit <count>', 'only so many of the newest', wholeNumberFrom(1))
      .action(async () => (await load()).list(command.optsWithGlobals()));
  const withRange = (command: Command): Command =>
    command
      .addOption(
        new Option('--tail <count>', 'only so many of the last messages')
          .argParser(wholeNumberFrom(1))
          .conflicts(['offset', 'limit']),
      )
      .option('--offset <count>', 'leave out so many of the first messages', wholeNumberFrom(0))
      .option('--limit <count>', 'at most so many messages', wholeNumberFrom(1))
      .option('--full', "print each tool call's whole input and output");

  const sessions = listing(declare(program, 'sessions', "list, read or resume this folder's past sessions"));
  listing(declare(sessions, 'list', 'list them, newest first (the default)'));
  const show = withRange(declare(sessions, 'show', 'print a session with its tool calls'))
    .argument('<id>', ID, parseId)
    .action(async (id: string) => (await load()).show(id, show.optsWithGlobals()));
  const latest = withRange(declare(sessions, 'latest', 'print the newest session')).action(async () =>
    (await load()).show('latest', latest.optsWithGlobals()),
  );
  const resume = declare(sessions, 'resume', 'carry a session on in a room, and follow it')
    .argument('<id>', ID, parseId)
    .argument('[task]', 'the first message; - reads standard input')
    .option('--agent <name>', "who carries it on (default: an agent on the session's tool, or a new one)")
    .addOption(
      choiceOption('--approve <policy>', 'who answers approvals, as for "run"', ApprovalPolicy.options),
    )
    .option('--detach', 'return at once, and leave the agent working')
    .action(async (id: string, task?: string) => (await load()).resume(id, task, resume.optsWithGlobals()));
}
