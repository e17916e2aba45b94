/** `band agent options`: what there is to choose from for an agent on one tool. */
import {
  type Harness,
  harnessTitles,
  listArguments,
  listModels,
  listModes,
  listSkills,
  oneLine,
  Refusal,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { exitCodes } from '../exit-codes.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { bold } from '../show/style.ts';
import { printableLine, table } from '../show/text.ts';

const DESCRIPTION_CHARACTERS = 70;

export async function listOptions(harness: Harness, options: OutputOptions): Promise<void> {
  const problems = new Set<string>();
  // The modes and flags need no installed tool.
  const orNone = (error: unknown): { models: []; skills: [] } => {
    if (!(error instanceof Refusal) || error.reason !== 'tool-unavailable') throw error;
    problems.add(error.message);
    return { models: [], skills: [] };
  };
  const [{ models }, { modes }, { skills }, { flags }] = await withServer((client) =>
    Promise.all([
      client.request(listModels, { harness }).catch(orNone),
      client.request(listModes, { harness }),
      client.request(listSkills, { harness }).catch(orNone),
      client.request(listArguments, { harness }),
    ]),
  );
  const unknown = problems.size > 0 ? `${harnessTitles[harness]} could not be asked.` : undefined;
  const title = harnessTitles[harness];
  print(
    options,
    [
      ...models.map((model) => ({ type: 'model', ...model })),
      ...modes.map((mode) => ({ type: 'mode', ...mode })),
      ...skills.map((skill) => ({ type: 'skill', ...skill })),
      ...flags.map((flag) => ({ type: 'argument', ...flag })),
    ],
    [
      ...section(
        'Models (--model), with their efforts (--effort)',
        models.map(({ id, isDefault, efforts }) => [
          isDefault && id !== 'default' ? `${id} (default)` : id,
          efforts.join(', '),
        ]),
        unknown ?? `${title} lists none. Leave --model out, or give a name that it knows.`,
      ),
      ...section(
        `Permissions (--permission), with ${title}'s names`,
        modes.map((mode) => [mode.permission, mode.title]),
      ),
      ...section(
        `Your skills in ${title}, apart from any project's`,
        skills.map(({ name, description }) => [name, oneLine(description, DESCRIPTION_CHARACTERS)]),
        unknown,
      ),
      ...section(
        'Additional arguments (--arg)',
        flags.map(({ flag, takes }) => [flag, takes ?? '']),
      ),
    ].slice(1),
  );
  for (const problem of problems) warn(problem);
  if (problems.size > 0) process.exitCode = exitCodes.failed;
}

function section(heading: string, rows: string[][], ifEmpty = 'None.'): string[] {
  const lines = rows.length > 0 ? table(rows.map((row) => row.map(printableLine))) : [ifEmpty];
  return ['', bold(heading), ...lines.map((line) => `  ${line}`)];
}
