/** `band hooks install`, `remove` and `status`. */
import { getHooks, type HooksState, installHooks, removeHooks } from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { printableLine } from '../show/text.ts';

export async function install(options: OutputOptions): Promise<void> {
  const hooks = await withServer((client) => client.request(installHooks, {}));
  const done = `Installed the hooks in ${hooks.file}. Claude Code sessions that start from now on show in "band status".`;
  report(options, hooks, hooks.changed ? done : `The hooks are already installed in ${hooks.file}.`);
}

export async function remove(options: OutputOptions): Promise<void> {
  const hooks = await withServer((client) => client.request(removeHooks, {}));
  const text = hooks.changed
    ? `Removed the hooks from ${hooks.file}.`
    : `No hook of Band's is in ${hooks.file}.`;
  print(options, { type: 'hooks', ...hooks }, printableLine(text));
}

export async function status(options: OutputOptions): Promise<void> {
  const hooks = await withServer((client) => client.request(getHooks, {}));
  report(options, hooks, describeHooks(hooks));
}

export function describeHooks({ state, file }: HooksState): string {
  const texts: Record<HooksState['state'], string> = {
    installed: `The hooks are installed in ${file}.`,
    partial: `The hooks in ${file} are incomplete or out of date. Mend them with: band hooks install`,
    absent: 'The hooks are not installed. To see Claude Code runs outside Band, run: band hooks install',
    unreadable: 'Band cannot tell whether the hooks are installed.',
  };
  return texts[state];
}

function report(options: OutputOptions, hooks: HooksState, text: string): void {
  print(options, { type: 'hooks', ...hooks }, printableLine(text));
  if (hooks.problem && !options.json) warn(hooks.problem);
}
