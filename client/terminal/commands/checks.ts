/** `band checks`, and `band accept`, which overrules them. */
import { acceptWork, getChecks, Refusal, type RoomChecks, setChecks } from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { exitCodes, wrongUsage } from '../exit-codes.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { dim } from '../show/style.ts';
import { printableLine, shortId, table } from '../show/text.ts';

const HEADINGS: Record<RoomChecks['source'], string> = {
  room: "This room's checks:",
  'team-file': 'Checks from .band/team.yaml:',
  none: 'No checks are set, so Band cannot tell whether work is done.',
};

export async function show(
  roomId: string | undefined,
  options: OutputOptions & { set?: string[]; reset?: boolean },
): Promise<void> {
  const commands = options.reset ? null : options.set;
  if (commands !== undefined && roomId === undefined)
    throw wrongUsage(
      'Name the room. For every room of this project, list them under "checks:" in .band/team.yaml.',
    );
  const checks = await withServer((client) =>
    commands !== undefined && roomId !== undefined
      ? client.request(setChecks, { roomId, commands })
      : client.request(getChecks, roomId === undefined ? { folder: process.cwd() } : { roomId }),
  );
  if (checks.problem) throw new Refusal('bad-settings', checks.problem);
  print(options, { type: 'check-list', ...checks }, [
    HEADINGS[checks.source],
    ...checks.commands.map((command) => `  ${printableLine(command)}`),
    ...showSuggestions(checks),
  ]);
}

export async function accept(roomId: string, options: OutputOptions): Promise<void> {
  const { id, unverified } = await withServer((client) => client.request(acceptWork, { roomId }));
  const line = { type: 'accepted', roomId: id, unverified };
  if (unverified === undefined)
    return print(options, line, `Accepted the work in room ${shortId(id)} as it is.`);
  print(options, line, []);
  warn(unverified);
  process.exitCode = exitCodes.needsPerson;
}

function showSuggestions({ commands, suggestions }: RoomChecks): string[] {
  const unused = suggestions.filter(({ command }) => !commands.includes(command));
  if (unused.length === 0) return [];
  return [
    '',
    'The project also has:',
    ...table(
      unused.map(({ command, foundIn }) => [`  ${printableLine(command)}`, dim(printableLine(foundIn))]),
    ),
    dim('Use one with "band run --check COMMAND", or under "checks:" in .band/team.yaml.'),
  ];
}
