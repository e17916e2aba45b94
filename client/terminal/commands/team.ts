/** `band team show`, `init`, `import` and `reset`. */
import { findTeam, importTeam, initTeam, type ProjectTeam, Refusal, resetMember } from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { type JsonLine, type OutputOptions, print } from '../output.ts';
import { Interrupts } from '../run/interrupts.ts';
import { Screen } from '../run/screen.ts';
import { bold, dim } from '../show/style.ts';
import { printableLine, table } from '../show/text.ts';
import { agentLine, describeAgent } from './agent.ts';

const SHARE = 'Commit the .band folder, and whoever clones the project gets this team.';

export async function show(options: OutputOptions): Promise<void> {
  const { team } = await withServer((client) => client.request(findTeam, { folder: process.cwd() }));
  if (!team) return print(options, [], 'This project has no team file. "band team init" writes one.');
  const hint = team.source === 'squad' ? ['', 'It is not imported yet. Run "band team import".'] : [];
  print(
    options,
    [{ type: 'team', source: team.source, path: team.path }, ...linesOf(team)],
    [...textOf(team), ...hint],
  );
}

export async function init(options: OutputOptions): Promise<void> {
  const team = await withServer((client) => client.request(initTeam, { folder: process.cwd() }));
  print(options, [...linesOf(team), savedLine(team)], [...textOf(team), '', savedText(team)]);
}

export async function importSquad(
  options: OutputOptions & { dryRun?: boolean; yes?: boolean; replace?: boolean },
): Promise<void> {
  const folder = process.cwd();
  await withServer(async (client) => {
    const { team: squad } = await client.request(findTeam, { folder, source: 'squad' });
    if (!squad) {
      const fix = 'To start a team without one, run "band team init".';
      throw new Refusal('not-found', `This project has no .squad or .ai-team folder. ${fix}`);
    }
    print(options, linesOf(squad), [...textOf(squad), '']);
    const asks = process.stdin.isTTY && process.stdout.isTTY && !options.json && !options.yes;
    if (options.dryRun || (asks && !(await agrees()))) return print(options, [], 'Nothing was saved.');
    const team = await client.request(importTeam, { folder, replace: options.replace });
    const news = team.notices.filter((notice) => !squad.notices.includes(notice));
    print(options, [...news.map(noticeLine), savedLine(team)], [...news.map(noticeText), savedText(team)]);
  });
}

export async function reset(name: string, options: OutputOptions): Promise<void> {
  const agent = await withServer((client) =>
    client.request(resetMember, { folder: process.cwd(), agent: name }),
  );
  print(options, agentLine(agent), `${describeAgent(agent)} follows the team file again.`);
}

async function agrees(): Promise<boolean> {
  const screen = new Screen();
  const { signal } = new Interrupts();
  screen.takeKeyboard();
  try {
    const answer = await screen.dialogue(
      (dialogue) => dialogue.ask(`${bold('Save this team?')} [y/N] `),
      signal,
    );
    return /^y(?:es)?$/i.test(answer?.trim() ?? '');
  } finally {
    await screen.close();
  }
}

function linesOf({ members, skipped, notices }: ProjectTeam): JsonLine[] {
  return [
    ...members.map((member) => ({ type: 'member', ...member })),
    ...skipped.map((member) => ({ type: 'skipped', ...member })),
    ...notices.map(noticeLine),
  ];
}

function textOf({ source, path, members, skipped, notices }: ProjectTeam): string[] {
  const inSquad = (cell = ''): string[] => (source === 'squad' ? [cell] : []);
  const rows = members.map(({ name, title, role, harness, permission, model, effort, changedHere }) => [
    ...[name, ...inSquad(title), role, harness ?? 'none', permission].map(printableLine),
    ...[model ?? 'default', effort ?? 'default'].map(printableLine),
    changedHere.length > 0 ? dim(`(your ${changedHere.join(', ')})`) : '',
  ]);
  const heading = ['NAME', ...inSquad('IN THE SQUAD'), 'ROLE', 'HARNESS', 'PERMISSION', 'MODEL', 'EFFORT'];
  const remarks = [...skipped.map(({ name, reason }) => `${name} gets no agent. ${reason}`), ...notices];
  return [
    bold(printableLine(`${source === 'squad' ? 'Squad' : 'Team'} in ${path}`)),
    ...table([[...heading.map(dim), ''], ...rows]),
    ...(remarks.length > 0 ? ['', ...remarks.map(noticeText)] : []),
  ];
}

function noticeLine(text: string): JsonLine {
  return { type: 'notice', text };
}

function noticeText(text: string): string {
  return `- ${printableLine(text)}`;
}

function savedLine({ path }: ProjectTeam): JsonLine {
  return { type: 'saved', path };
}

function savedText({ label }: ProjectTeam): string {
  return `The team is saved in ${label}. ${SHARE}`;
}
