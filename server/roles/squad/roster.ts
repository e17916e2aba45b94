/** Reads the Members table of a Squad's `team.md`. */
import { cellUnder, readSections, type Cell } from './markdown.ts';

export interface RosterRow {
  /** As the Squad words it. */
  name: string;
  title: string;
  status: string;
  /** What the Charter cell may mean, likeliest first. */
  charters: string[];
  retired: boolean;
}

const MEMBERS = /^(\d+\W+)?((team|squad|active|ai) )?members\W*(\(.*\))?$/i;
const NOT_MEMBERS = /\b(humans?|alumni|retired|former|coding agent|coordinator)\b/i;
const NAME = /^((agent|member) )?name$|^(agent|member)$/;

/** Undefined when there is no such table. Placeholders and templates are left out. */
export async function readRoster(text: string): Promise<RosterRow[] | undefined> {
  const tables = (await readSections(text))
    .filter(({ titles }) => {
      const at = titles.findIndex((title) => MEMBERS.test(title));
      return at >= 0 && !titles.slice(at + 1).some((title) => NOT_MEMBERS.test(title));
    })
    .flatMap((section) => section.tables)
    .filter(({ headers }) => headers.some((header) => NAME.test(header)));
  if (tables.length === 0) return undefined;

  return tables.flatMap((table) =>
    table.rows.flatMap((row): RosterRow[] => {
      const name = cellUnder(table, row, NAME);
      if (!name || isBlank(name.text) || /^_?(alumni|templates)$/i.test(name.text)) return [];
      const charters = [...pathsIn(cellUnder(table, row, /^charter\b/)), ...name.paths.filter(isMarkdown)];
      if (charters.some((charter) => /(^|[\\/])templates[\\/]/i.test(charter))) return [];
      const title = cellUnder(table, row, /^(roles?|title)\b/)?.text ?? '';
      const status = cellUnder(table, row, /^status\b/)?.text ?? '';
      const retired =
        name.struck ||
        /^(retired|alumn\w+|inactive|removed)\b/i.test(status) ||
        charters.some((charter) => /(^|[\\/])_alumni[\\/]/i.test(charter));
      return [{ name: name.text, title: isBlank(title) ? '' : title, status, charters, retired }];
    }),
  );
}

/** Empty, a dash, or a `{placeholder}`. */
export function isBlank(text: string): boolean {
  return !/[\p{L}\p{N}]/u.test(text) || /\{[^{}]*\}/.test(text) || /^(n\/a|none|tbd)$/i.test(text);
}

/** The name as it can follow an `@`. */
export function agentName(name: string): string {
  const words = name
    .slice(0, 200)
    .normalize('NFC')
    .replace(/\s\([^()]*\)$/, '')
    .replace(/['’]/g, '')
    .replace(/[^\p{L}\p{M}\p{N}_-]+/gu, '-')
    .replace(/^[\p{M}_-]+/u, '');
  // Short enough for a suffix that tells two alike apart.
  const short = Array.from(words).slice(0, 58).join('');
  return short.replace(/[_-]+$/, '') || 'Member';
}

/** Equal for a name, its folder and its key in a JSON file. */
export function nameKey(name: string): string {
  return agentName(name).toLowerCase().replace(/[_-]/g, '');
}

function pathsIn(cell: Cell | undefined): string[] {
  if (!cell || isBlank(cell.paths[0] ?? cell.text)) return [];
  return cell.paths.length > 0 ? cell.paths : [cell.text];
}

function isMarkdown(file: string): boolean {
  return /\.md$/i.test(file);
}
