/** Maps what a team asks for onto the coding tools and models that this machine has. */
import { Harness, harnessTitles, oneLine, type ToolModel, type ToolReport } from '../../protocol/index.ts';
import { builtInPrices } from '../cost/built-in-prices.ts';

export interface Wish {
  harness?: Harness;
  model?: string;
  effort?: string;
}

export interface Placement {
  /** Null while no tool is ready. */
  harness: Harness | null;
  model: string | null;
  effort: string | null;
  /** How it differs from the wish, as the rest of a sentence that starts with the member's name. */
  notice?: string;
}

export interface Tools {
  /** The person's default. */
  preferred: Harness | undefined;
  inspect(harness: Harness): Promise<Pick<ToolReport, 'harness' | 'status' | 'models'>>;
}

const LACKS: Record<ToolReport['status'], string> = {
  ready: 'is ready',
  'not-installed': 'is not installed',
  'signed-out': 'is signed out',
  'missing-capability': 'does not work here',
};

/** Asks no more tools than it must, since each takes seconds. */
export async function place(wish: Wish, tools: Tools): Promise<Placement> {
  if (!wish.harness) return placeAnywhere(wish, tools);
  const tool = await tools.inspect(wish.harness);
  if (tool.status === 'ready') return onTool(wish, tool);
  const { harness } = await placeAnywhere({}, tools);
  const lack = `${harnessTitles[wish.harness]} ${LACKS[tool.status]}`;
  const dropped = (wish.model ?? wish.effort) ? ", with that tool's own model and effort" : '';
  const notice = harness ? `runs on ${harnessTitles[harness]}${dropped}, because ${lack}.` : undefined;
  return { harness, model: null, effort: null, notice };
}

/** By id, or else by what people call it: "Claude Opus 4.7" is `anthropic/claude-opus-4-7`. */
function findModel(models: ToolModel[], wanted: string): ToolModel | undefined {
  const name = plainName(wanted);
  return (
    models.find(({ id }) => id.toLowerCase() === wanted.toLowerCase()) ??
    models.find(({ id }) => plainName(id) === name) ??
    models.find(({ title }) => plainName(title) === name)
  );
}

async function placeAnywhere(wish: Wish, tools: Tools): Promise<Placement> {
  let first: Harness | null = null;
  for (const harness of new Set([tools.preferred ?? [], Harness.options].flat())) {
    const tool = await tools.inspect(harness);
    if (tool.status !== 'ready') continue;
    if (!wish.model || findModel(modelsOf(tool), wish.model)) return onTool(wish, tool);
    first ??= harness;
  }
  const notice = `uses its tool's default model, because no ready tool lists "${oneLine(wish.model ?? '', 80)}".`;
  return { harness: first, model: null, effort: null, notice: first ? notice : undefined };
}

function onTool({ model, effort }: Wish, tool: Pick<ToolReport, 'harness' | 'models'>): Placement {
  const { harness } = tool;
  // A tool that lists no models takes any name.
  if (tool.models.length === 0) return { harness, model: model ?? null, effort: effort ?? null };
  const listed = model ? findModel(modelsOf(tool), model) : undefined;
  const lacks = (what: string, word: string): string =>
    `uses the default ${what}, because ${harnessTitles[harness]} does not list "${oneLine(word, 80)}".`;
  if (model && !listed) return { harness, model: null, effort: null, notice: lacks('model', model) };
  const placement = { harness, model: listed?.id ?? null, effort: effort ?? null };
  const efforts = (listed ? [listed] : tool.models).flatMap((one) => one.efforts);
  const isUnknown = effort && efforts.length > 0 && !efforts.includes(effort);
  return isUnknown ? { ...placement, effort: null, notice: lacks('effort', effort) } : placement;
}

/** Claude Code lists aliases such as `opus`, and takes each Claude model's full id as well. */
function modelsOf({ harness, models }: Pick<ToolReport, 'harness' | 'models'>): ToolModel[] {
  if (harness !== 'claude-code') return models;
  const ids = builtInPrices.map(({ model }) => model).filter((id) => id.startsWith('claude-'));
  return [...models, ...ids.map((id) => ({ id, title: id, isDefault: false, efforts: [] }))];
}

/** Without its provider, vendor, release date or punctuation. */
function plainName(name: string): string {
  const words = name
    .toLowerCase()
    .replace(/^.*\//, '')
    .match(/\p{L}+|\d+/gu) ?? [name];
  return words.filter((word) => word !== 'claude' && !/^\d{8}$/.test(word)).join(' ');
}
