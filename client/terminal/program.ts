/** The command line's grammar. A command's code loads only when it runs. */
import { Command, Option } from 'commander';
import { ApprovalPolicy } from '../../server/protocol/host.ts';
import { Harness, Permission, Role } from '../../server/protocol/vocabulary.ts';
import { findPackageRoot, readBuild } from '../sdk/package.ts';
import {
  choiceArgument,
  choiceOption,
  collect,
  collectCheck,
  parseBudget,
  parseHops,
  parseId,
  parseNames,
  parsePort,
  wholeNumberFrom,
} from './arguments.ts';
import { wrongUsage } from './exit-codes.ts';
import { addAccount } from './grammar/account.ts';
import { addCost } from './grammar/cost.ts';
import { lazy, printing } from './grammar/declare.ts';
import { addHooks } from './grammar/hooks.ts';
import { addHub } from './grammar/hub.ts';
import { addMcp } from './grammar/mcp.ts';
import { addPeople } from './grammar/people.ts';
import { addSessions } from './grammar/sessions.ts';
import { addSkills } from './grammar/skills.ts';
import { addTeam } from './grammar/team.ts';
import { addTrust } from './grammar/trust.ts';
import { addWork } from './grammar/work.ts';
import { warn } from './output.ts';

const EXAMPLES = `
Examples:
  band doctor                         see which coding tools are ready
  band run "Fix the failing test"     give a team a task in this folder
  band run "…" --check "npm test"     exit 0 only if that passes on the final files
  band open                           do the same in your browser
  band run --room 3f9c2a71            carry on where that room stopped

Exit codes: 0 finished, 1 failed, 2 wrong usage or refused input, 3 needs you.`;

export function createProgram(): Command {
  const program = new Command('band')
    .description('Runs a team of coding agents in your project.')
    .version(readBuild(findPackageRoot()).version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand('help [command]', "print a command's help")
    .addHelpText('after', EXAMPLES)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: reportMistake })
    .hook('preAction', (_, command) => refuseInsideSession(command));
  addRun(program);
  addOpen(program);
  addAgents(program.command('agent').description('add, list, edit, remove or connect agents'));
  addTeam(program);
  addSkills(program);
  addRooms(program);
  addApprovals(program);
  addWork(program);
  addCost(program);
  addSessions(program);
  addMcp(program);
  addHooks(program);
  addAccount(program);
  addPeople(program);
  addHub(program);
  addTrust(program);
  addHousekeeping(program);
  return program;
}

function addRun(program: Command): void {
  printing(program, 'run', 'give a team a task in this folder, and follow it')
    .argument('[task]', 'what to do; - reads standard input')
    .option('--with <names>', 'the agents in the room, with commas between (default: all)', parseNames)
    .option('--room <id>', 'use this room; with no task, carry on where it stopped', parseId)
    .addOption(
      choiceOption(
        '--approve <policy>',
        'who answers approvals; by default "ask" on a terminal or with --detach, otherwise "none"',
        ApprovalPolicy.options,
      ),
    )
    .option(
      '--check <command>',
      'must pass before changed files count as done; may be repeated',
      collectCheck,
    )
    .option('--budget <dollars>', 'pause the room when it has spent this much', parseBudget)
    .option('--token-budget <count>', 'pause the room when it has used this many tokens', wholeNumberFrom(1))
    .option('--max-idle-hops <count>', 'pause after so many agent messages with no work between', parseHops)
    .option('--detach', 'return at once, and leave the team working')
    .action(lazy(async () => (await import('./run/run.ts')).run));
}

function addOpen(program: Command): void {
  printing(program, 'open', 'show Band in your browser, as a window on this folder')
    .option('--port <number>', 'the port on 127.0.0.1 (default: any that is free)', parsePort)
    .option('--no-browser', 'only print the link')
    .action(lazy(async () => (await import('./commands/open.ts')).open));
}

function addAgents(agent: Command): void {
  const load = (): Promise<typeof import('./commands/agent.ts')> => import('./commands/agent.ts');
  const harness = (): Option =>
    choiceOption(
      '--harness <tool>',
      'the coding tool; the setting defaultCodingAgent gives a new agent one',
      Harness.options,
    );
  const withTraits = (command: Command): Command =>
    command
      .addOption(choiceOption('--role <role>', 'its part in a team', Role.options))
      .option('--model <model>', 'a model that the tool offers')
      .option('--effort <effort>', 'how hard the model thinks, such as low or high')
      .addOption(choiceOption('--permission <step>', 'what it may do without asking', Permission.options))
      .addOption(
        new Option('--prompt <text>', 'what a custom agent is told to be').conflicts([
          'promptFile',
          'skills',
        ]),
      )
      .addOption(
        new Option('--prompt-file <file>', 'a Markdown file that says so, read at each start').conflicts(
          'skills',
        ),
      )
      .option('--skills <folder>', 'a folder of skills for it, read at each start')
      .option(
        '--arg <argument>',
        'an argument for the tool; give all of them, each with --arg, since they replace the earlier ones',
        collect,
      );

  withTraits(printing(agent, 'add', 'add an agent').addOption(harness()))
    .argument('<name>', 'what follows the @ in a mention')
    .action(lazy(async () => (await load()).add));
  printing(agent, 'options', "list a tool's models, modes, skills and additional arguments")
    .addArgument(choiceArgument('<tool>', 'the coding tool', Harness.options))
    .action(lazy(async () => (await import('./commands/agent-options.ts')).listOptions));
  printing(agent, 'list', 'list your agents').action(lazy(async () => (await load()).list));
  withTraits(printing(agent, 'edit', 'change an agent; an empty value, as in --model=, clears it'))
    .argument('<name>', 'the agent')
    .addOption(harness())
    .option('--name <name>', 'a new name')
    .action(lazy(async () => (await load()).edit));
  printing(agent, 'remove', 'remove an agent; its messages stay')
    .argument('<name>', 'the agent')
    .option('--keep-profile', 'only take it off this machine, so that it can be connected again')
    .action(lazy(async () => (await load()).remove));
  withTraits(printing(agent, 'connect', 'run an agent that the hub already has').addOption(harness()))
    .argument('<name>', 'the agent')
    .action(lazy(async () => (await load()).connect));
}

function addRooms(program: Command): void {
  const load = (): Promise<typeof import('./commands/rooms.ts')> => import('./commands/rooms.ts');
  const room = "a room's id, or its start";
  printing(program, 'rooms', 'list rooms, newest first').action(lazy(async () => (await load()).list));
  printing(program, 'log', "print a room's messages")
    .argument('<room>', room, parseId)
    .option('--activity', 'also print tool calls, approvals, changes, checks and all else')
    .action(lazy(async () => (await load()).log));
  printing(program, 'send', 'send a message to a room')
    .argument('<room>', room, parseId)
    .argument('<text>', 'the message; - reads standard input')
    .action(lazy(async () => (await load()).send));
  printing(program, 'stop', "stop one room's agents, or all")
    .argument('[room]', room, parseId)
    .action(lazy(async () => (await load()).stop));
}

function addApprovals(program: Command): void {
  const load = (): Promise<typeof import('./commands/approvals.ts')> => import('./commands/approvals.ts');
  const approval = 'an id from "band approvals"';
  printing(program, 'approvals', 'show the approvals that wait')
    .option('--rules', 'list what is always allowed instead')
    .option('--revoke <id>', 'remove one of those rules', parseId)
    .action(lazy(async () => (await load()).list));
  printing(program, 'approve', 'allow what an agent asks for')
    .argument('<id>', approval, parseId)
    .addOption(
      new Option('--session', 'and the like, while this agent runs in this room').conflicts('always'),
    )
    .option('--always', 'and the like, for every agent in this folder')
    .option(
      '--answer <text>',
      "an option's number or label, or your own words; once for each question",
      collect,
    )
    .action(lazy(async () => (await load()).approve));
  printing(program, 'deny', 'refuse what an agent asks for')
    .argument('<id>', approval, parseId)
    .option('--reason <text>', 'what the agent is told')
    .action(lazy(async () => (await load()).deny));
}

function addHousekeeping(program: Command): void {
  printing(program, 'doctor', 'check the coding tools and all else that Band needs').action(
    lazy(async () => (await import('./commands/doctor.ts')).doctor),
  );

  const loadConfig = (): Promise<typeof import('./commands/config.ts')> => import('./commands/config.ts');
  const config = program.command('config').description('read or change settings');
  printing(config, 'get', 'print one setting, those below a key, or all')
    .argument('[key]')
    .action(lazy(async () => (await loadConfig()).get));
  printing(config, 'set', 'change a setting')
    .arguments('<key> <value>')
    .action(lazy(async () => (await loadConfig()).set));
  printing(config, 'unset', "restore a setting's default")
    .argument('<key>')
    .action(lazy(async () => (await loadConfig()).unset));

  const loadServer = (): Promise<typeof import('./commands/server.ts')> => import('./commands/server.ts');
  const server = program.command('server').description('start, stop or inspect the server');
  printing(server, 'start', 'start it; other commands do so as needed').action(
    lazy(async () => (await loadServer()).start),
  );
  printing(server, 'stop', 'stop it and every agent').action(lazy(async () => (await loadServer()).stop));
  printing(server, 'status', 'say whether it runs').action(lazy(async () => (await loadServer()).status));

  program
    .command('lsp')
    .description('connect an editor to the server over standard input and output')
    .option('--stdio', 'accepted because editors pass it')
    .option('--clientProcessId <pid>', 'likewise; the command ends with its standard input')
    .action(lazy(async () => (await import('./commands/lsp.ts')).lsp));
}

/** Otherwise a model that is waiting for an approval could give it itself. */
function refuseInsideSession(command: Command): void {
  const group = command.parent?.parent ? `${command.parent.name()} ` : '';
  if (!process.env.BAND_SESSION || ['doctor', 'notify', 'skills check'].includes(group + command.name()))
    return;
  throw wrongUsage(
    'Only "band doctor", "band notify" and "band skills check" run inside an agent\'s session (BAND_SESSION is set). ' +
      'An agent uses its room tools, and leaves approvals to the person.',
  );
}

function reportMistake(text: string): void {
  const mistake = text.replace(/^error: /, '').trimEnd();
  const fix = mistake.startsWith('too many arguments') ? 'Put text with spaces in quotes. ' : '';
  warn(`${mistake}\n${fix}Add --help to see the usage.`);
}
