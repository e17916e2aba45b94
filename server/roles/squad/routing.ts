/** Reads who takes which work, from a Squad's `routing.md` and `routing-table.json`. */
import * as z from 'zod';
import type { RoutingHint } from '../team-file/shape.ts';
import { cellUnder, readSections, withoutEmoji, type Table } from './markdown.ts';
import { orNotice } from './project-tree.ts';
import { isBlank } from './roster.ts';
import { labelOf, readJson, readWhole, type SquadFolder } from './settings.ts';

export interface SquadRouting {
  /** With the names as the Squad words them. */
  hints: RoutingHint[];
  rules: string[];
  /** Absolute. */
  paths: string[];
}

const WORK = /^(work|task|module|area|domain|signal|topic|path|type)/;
const TARGET = /^(route[sd]? to|(primary )?(agent|owner)s?|primary|members?|who|assign(ee|ed to| to))$/;

const words = z.union([z.string().transform((one) => [one]), z.array(z.string())]);
const JsonRoute = z.object({ workType: z.string(), routeTo: words, examples: words.catch([]) });

export async function readRouting(squad: SquadFolder): Promise<SquadRouting> {
  const text = await orNotice(readWhole(squad, 'routing.md'), labelOf(squad, 'routing.md'), squad.notify);
  // Issue routing is about GitHub's labels, which Band does not watch.
  const sections = (await readSections(text ?? '')).filter(
    ({ titles }) => !/\bissues?\b/i.test(titles.at(-1) ?? ''),
  );
  const rows =
    (await readJson(squad, 'routing-table.json', z.array(JsonRoute.optional().catch(undefined)))) ?? [];
  if (rows.includes(undefined))
    squad.notify(
      `${labelOf(squad, 'routing-table.json')} has entries without workType or routeTo, which are left out.`,
    );
  const fromJson = rows
    .filter((row) => row !== undefined)
    .flatMap((row) => hint(row.workType, row.routeTo.map(withoutEmoji), row.examples.join(', ')));
  const names = [...(text ? ['routing.md'] : []), ...(rows.length > 0 ? ['routing-table.json'] : [])];
  const paths = await Promise.all(names.map((name) => squad.tree.find(squad.path, name)));
  return {
    paths: paths.filter((file) => file !== undefined),
    hints: [...sections.flatMap(({ tables }) => tables.flatMap(hintsIn)), ...fromJson],
    rules: sections
      .filter(({ titles }) => /\b(rules|principles)\b/i.test(titles.at(-1) ?? ''))
      .flatMap(({ paragraphs }) => paragraphs.filter(Boolean)),
  };
}

function hintsIn(table: Table): RoutingHint[] {
  return table.rows.flatMap((row) => {
    const under = (header: RegExp): string => cellUnder(table, row, header)?.text ?? '';
    const second = under(/^(secondary|backup)/);
    const notes = [under(/^(examples?|notes?)/), isBlank(second) ? '' : `second choice: ${second}`];
    return hint(under(WORK), [under(TARGET)], notes.filter((note) => /[\p{L}\p{N}]/u.test(note)).join('; '));
  });
}

function hint(work: string, targets: string[], examples: string): RoutingHint[] {
  const to = targets
    .flatMap((target) =>
      target
        .slice(0, 500)
        .replace(/\([^()]*\)/g, '')
        .split(/[+,&/]|\sand\s/),
    )
    .map((name) => name.trim())
    .filter((name) => !isBlank(name));
  return /^(\{.*\})?$/.test(work.trim()) || to.length === 0
    ? []
    : [{ work, to, ...(examples && { examples }) }];
}
