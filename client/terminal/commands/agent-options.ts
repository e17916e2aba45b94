/** `band agent options`: what there is to choose from for an agent on one tool. */
import {
  type Harness,
  harnessTitles,
  listArguments,
  listModels,
  listModes,
  listSkills,
  oneLine,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { type OutputOptions, print } from '../output.ts';
import { bold } from '../show/style.ts';
import { printableLine, table } from '../show/text.ts';

const DESCRIPTION_CHARACTERS = 70;

export async function listOptions(harness: Harness, options: OutputOptions): Promise<void> {
  const [{ models }, { modes }, { skills }, { flags }] = await withServer((client) =>
    Promise.all([
      client.request(listModels, { harness }),
      client.request(listModes, { harness }),
      client.request(listSkills, { harness }),
      client.request(listArguments, { harness }),
    ]),
  );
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
        `${title} lists none. Leave --model out, or give a name that it knows.`,
      ),
      ...section(
        `Permissions (--permission), with ${title}'s names`,
        modes.map((mode) => [mode.permission, mode.title]),
      ),
      ...section(
        `Your skills in ${title}`,
        skills.map(({ name, description }) => [name, oneLine(description, DESCRIPTION_CHARACTERS)]),
      ),
      ...section(
        'Additional arguments (--arg)',
        flags.map(({ flag, takes }) => [flag, takes ?? '']),
      ),
    ].slice(1),
  );
}

function section(heading: string, rows: string[][], ifEmpty = 'None.'): string[] {
  const lines = rows.length > 0 ? table(rows.map((row) => row.map(printableLine))) : [ifEmpty];
  return ['', bold(heading), ...lines.map((line) => `  ${line}`)];
}
