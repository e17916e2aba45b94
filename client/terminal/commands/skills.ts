/** `band skills check` and `copy`. Given a path, neither needs the server. */
import { join, resolve } from 'node:path';
import { listAgents } from '../../../server/protocol/agent.ts';
import { Refusal } from '../../../server/protocol/refusal.ts';
import {
  describeRoleProblem,
  errorsAmong,
  linkedSourceOf,
  linkedSourceTitles,
  type LinkedSource,
} from '../../../server/protocol/role-source.ts';
import { oneLine } from '../../../server/protocol/wording.ts';
import { copyPackagedSkill } from '../../../server/skills/packaged.ts';
import { readSource, reportOn } from '../../../server/skills/source.ts';
import { findPackageRoot } from '../../sdk/package.ts';
import { wrongUsage } from '../exit-codes.ts';
import { type OutputOptions, print } from '../output.ts';
import { printable, printableLine, table } from '../show/text.ts';

const DESCRIPTION_CHARACTERS = 70;

interface Target {
  source: LinkedSource;
  project?: string | null;
}

export async function check(
  path: string | undefined,
  options: OutputOptions & { strict?: boolean; agent?: string },
): Promise<void> {
  const { source, project } = await targetOf(path, options.agent);
  const reading = await readSource(source, { strict: options.strict, project });
  const { skills, problems, suggestions } = reportOn(source.path, reading);
  const errors = errorsAmong(problems);
  const tally = [
    ...(source.kind === 'folder' ? [counted(skills.length, 'skill')] : []),
    counted(problems.length - errors.length, 'warning'),
  ];
  print(
    options,
    [
      ...skills.map((skill) => ({ type: 'skill', ...skill })),
      ...problems.map((problem) => ({ type: 'problem', ...problem })),
      ...suggestions.map((folder) => ({ type: 'suggestion', path: folder })),
    ],
    [
      ...table(
        skills.map(({ name, description }) => [
          name,
          printableLine(oneLine(description, DESCRIPTION_CHARACTERS)),
        ]),
      ),
      ...problems.map((problem) => printable(describeRoleProblem(problem))),
      ...(errors.length === 0 ? [`The ${linkedSourceTitles[source.kind]} passes: ${tally.join(', ')}.`] : []),
    ],
  );
  if (errors[0]) {
    const which = errors.length > 1 ? `${errors.length} errors. The first` : '1 error';
    throw wrongUsage(
      `The ${linkedSourceTitles[source.kind]} has ${which}: ${oneLine(errors[0].reason, 1000)}`,
    );
  }
}

export async function copy(
  name: string,
  directory: string,
  options: OutputOptions & { as?: string },
): Promise<void> {
  const folder = resolve(directory);
  const newName = options.as ?? name;
  const path = await copyPackagedSkill({
    packaged: join(findPackageRoot(), 'skills'),
    name,
    folder,
    newName,
  });
  print(options, { type: 'skill-copied', name: newName, from: name, path }, [
    `Copied ${name} to ${printable(path)}.`,
    ...(newName === name ? ["Under this name it replaces Band's own, and gets none of Band's updates."] : []),
    `Edit it, then give it to an agent: band agent add NAME --skills ${printable(JSON.stringify(directory))}`,
  ]);
}

async function targetOf(path: string | undefined, agentName: string | undefined): Promise<Target> {
  if (agentName !== undefined && path === undefined) return sourceOfAgent(agentName);
  if (agentName !== undefined || !path)
    throw wrongUsage('Name either a folder to check, or an agent with --agent.');
  return { source: { kind: 'folder', path: resolve(path) } };
}

async function sourceOfAgent(name: string): Promise<Target> {
  if (process.env.BAND_SESSION)
    throw wrongUsage("--agent does not work inside an agent's session. Name the folder.");
  const { withServer } = await import('../connection.ts');
  const { agents } = await withServer((client) => client.request(listAgents, { folder: process.cwd() }));
  const wanted = name.replace(/^@/, '').normalize('NFC').toLowerCase();
  const named = agents.filter((one) => one.name.toLowerCase() === wanted);
  const agent = named.find(({ project }) => project) ?? named[0];
  if (!agent) throw new Refusal('unknown-name', `No agent is named ${name}. "band agent list" shows them.`);
  const source = linkedSourceOf(agent);
  if (!source) throw wrongUsage(`${agent.name} has no Markdown file or skills folder to check.`);
  return { source, project: agent.project };
}

function counted(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
