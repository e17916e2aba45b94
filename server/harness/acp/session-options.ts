/** Reads and sets the options that a session offers: its mode, model and effort. */
import type { SessionConfigOption, SessionConfigSelectOption } from '@agentclientprotocol/sdk';
import type { ToolModel } from '../../protocol/tool-report.ts';
import type { Connection } from './connection.ts';
import { badSetting } from './failures.ts';

export interface OpenedSession {
  sessionId: string;
  configOptions?: SessionConfigOption[] | null;
}

interface Choice {
  id: string;
  current: string;
  offered: SessionConfigSelectOption[];
}

/** How many of a tool's models an error names. */
const namedChoices = 12;

export function choiceOf({ configOptions }: OpenedSession, idOrCategory: string): Choice | undefined {
  const option = configOptions?.find(({ id, category }) => id === idOrCategory || category === idOrCategory);
  if (option?.type !== 'select') return undefined;
  const offered = option.options.flatMap((each) => ('options' in each ? each.options : [each]));
  return { id: option.id, current: option.currentValue, offered };
}

/** A session tells the efforts of its current model only. */
export function modelsOf(session: OpenedSession): ToolModel[] {
  const models = choiceOf(session, 'model');
  const efforts = choiceOf(session, 'thought_level')?.offered.map(({ value }) => value) ?? [];
  return (models?.offered ?? []).map(({ value, name }) => {
    const isDefault = value === models?.current;
    return { id: value, title: name, isDefault, efforts: isDefault ? efforts : [] };
  });
}

/** Resolves to the model that the session now has, where the tool tells. */
export async function applyOptions(
  connection: Connection,
  opened: OpenedSession,
): Promise<string | undefined> {
  const { options, driver } = connection;
  const { sessionId } = opened;
  let session = opened;
  const set = async ({ id, current }: Choice, value: string): Promise<void> => {
    if (value === current) return;
    const params = { sessionId, configId: id, value };
    session = {
      ...(await connection.request<OpenedSession>('session/set_config_option', params)),
      sessionId,
    };
  };

  for (const [id, value] of Object.entries(driver.fixedOptions)) {
    const choice = choiceOf(session, id);
    if (choice) await set(choice, value);
  }
  const model = options.model ?? (await driver.replaceModel?.(choiceOf(session, 'model')?.current));
  // The model comes first, because the efforts on offer are that model's.
  for (const [category, noun, wanted] of [
    ['model', 'model', model],
    ['thought_level', 'effort', options.effort],
  ] as const) {
    const choice = choiceOf(session, category);
    if (!wanted || (!choice && driver.choosesAtLaunch)) continue;
    const values = choice?.offered.map(({ value }) => value) ?? [];
    const value = findValue(values, wanted);
    if (!choice || !value) throw badSetting(options.type, `has no ${noun} "${wanted}". ${offer(values)}`);
    await set(choice, value);
  }
  return choiceOf(session, 'model')?.current ?? options.model ?? driver.defaultModel;
}

export function offer(values: string[]): string {
  if (values.length === 0) return 'It offers none for this model.';
  const more = values.length > namedChoices ? ', and more that `band doctor` lists' : '';
  return `It offers ${values.slice(0, namedChoices).join(', ')}${more}.`;
}

/** Letter case and a model's provider may be left out where that leaves one match. */
function findValue(values: string[], wanted: string): string | undefined {
  if (values.includes(wanted)) return wanted;
  const matches = values.filter((value) => `/${value}`.toLowerCase().endsWith(`/${wanted.toLowerCase()}`));
  return matches.length === 1 ? matches[0] : undefined;
}
