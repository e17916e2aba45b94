/** `band config get`, `set` and `unset`. */
import { getSettings, setSetting, type Setting } from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { type JsonLine, type OutputOptions, print } from '../output.ts';
import { dim } from '../show/style.ts';
import { printable } from '../show/text.ts';

export async function get(key: string | undefined, options: OutputOptions): Promise<void> {
  const { settings } = await withServer((client) => client.request(getSettings, { key }));
  // One setting prints as its bare value, for use in a script.
  const named = settings.find((setting) => setting.key.toLowerCase() === key?.toLowerCase());
  print(
    options,
    settings.map(settingLine),
    named
      ? printable(String(named.value ?? ''))
      : settings.flatMap((setting) => [showSetting(setting), dim(`    ${printable(setting.description)}`)]),
  );
}

export async function set(key: string, value: string | null, options: OutputOptions): Promise<void> {
  const setting = await withServer((client) => client.request(setSetting, { key, value }));
  print(options, settingLine(setting), showSetting(setting));
}

export function unset(key: string, options: OutputOptions): Promise<void> {
  return set(key, null, options);
}

function settingLine(setting: Setting): JsonLine {
  return { type: 'setting', ...setting };
}

function showSetting({ key, value }: Setting): string {
  return printable(value === null ? `${key} is not set` : `${key} = ${value}`);
}
