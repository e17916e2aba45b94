/** `band doctor`: what the server finds, or else why there is no server. */
import {
  type BandClient,
  bandHome,
  diagnose,
  type Diagnosis,
  errorMessage,
  getAccount,
  harnessTitles,
  serverStatus,
  type ToolReport,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { exitCodes } from '../exit-codes.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { accountLines } from '../show/account.ts';
import { bold, dim, green, red, yellow } from '../show/style.ts';
import { indented, printable, printableLine } from '../show/text.ts';

const FOUND_BY = {
  setting: 'from the settings',
  path: 'on PATH',
  'login-shell': "on the login shell's PATH",
  'install-folder': 'in a usual install folder',
};

export async function doctor(options: OutputOptions): Promise<void> {
  const { tools, checks } = await examine();
  print(
    options,
    [
      ...tools.map((tool) => ({ type: 'tool', ...tool })),
      ...checks.map((check) => ({ type: 'check', ...check })),
    ],
    [...tools.flatMap(showTool), ...checks.map(showCheck)],
  );

  const failed = checks.filter(({ ok }) => !ok).map(({ name }) => name);
  if (failed.length > 0) warn(`Mend what is reported for: ${failed.join(', ')}.`);
  else if (!tools.some(({ status }) => status === 'ready')) warn('No coding tool is ready. Band needs one.');
  else return;
  process.exitCode = exitCodes.failed;
}

async function examine(): Promise<Diagnosis> {
  try {
    return await withServer(async (client) => {
      const { tools, checks } = await client.request(diagnose, {});
      const { build, pid, home } = await client.request(serverStatus, {});
      const detail = `version ${build.version}, process ${pid}, in ${home}`;
      return {
        tools,
        checks: [...checks, ...(await checkAccount(client)), { name: 'Server', ok: true, detail }],
      };
    });
  } catch (error) {
    const isNewEnough = Number.parseInt(process.versions.node) >= 20;
    const node = `${process.versions.node} at ${process.execPath}`;
    const server = `${errorMessage(error)}\nIts folder is ${bandHome()}. Without it the coding tools cannot be checked.`;
    return {
      tools: [],
      checks: [
        { name: 'Node', ok: isNewEnough, detail: isNewEnough ? node : `${node}. Install Node 20 or later.` },
        { name: 'Server', ok: false, detail: server },
      ],
    };
  }
}

async function checkAccount(client: BandClient): Promise<Diagnosis['checks']> {
  // An older server has no accounts.
  const account = await client.request(getAccount, {}).catch(() => undefined);
  if (!account) return [];
  const ok = account.state === 'online' && account.detail === undefined;
  return [{ name: 'Account', ok, detail: accountLines(account).join('\n') }];
}

function showTool({ harness, status, problem, path, foundBy, version, models }: ToolReport): string[] {
  const mark = status === 'ready' ? green('✓') : yellow('✗');
  const state = `${status.replace('-', ' ')}${version ? `, version ${printableLine(version)}` : ''}`;
  const details = [
    path && `${path}${foundBy ? ` (${FOUND_BY[foundBy]})` : ''}`,
    models.length > 0 && `Models: ${models.map(({ id }) => id).join(', ')}`,
  ];
  return [
    `${mark} ${bold(harnessTitles[harness] ?? harness)}: ${state}`,
    ...(problem ? indented(printable(problem), '    ') : []),
    ...details.flatMap((detail) => (detail ? [dim(`    ${printableLine(detail)}`)] : [])),
  ];
}

function showCheck({ name, ok, state, detail }: Diagnosis['checks'][number]): string {
  const isOff = state === 'off';
  const mark = isOff ? dim('○') : ok ? green('✓') : red('✗');
  return `${mark} ${bold(printableLine(name))}: ${isOff ? 'off. ' : ''}${printable(detail).replaceAll('\n', '\n    ')}`;
}
