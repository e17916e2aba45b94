/** Finds a Squad member's own folder and charter, and reads the role and model out of that. */
import path from 'node:path';
import { fieldIn, readSections } from './markdown.ts';
import { orNotice, UnusableFile } from './project-tree.ts';
import { isBlank, nameKey, type RosterRow } from './roster.ts';
import type { SquadFolder } from './settings.ts';

export interface Charter {
  /** Absolute. */
  path: string;
  title?: string;
  model?: string;
}

/** The folder under `agents/` for the first of these names that has one. */
export async function memberFolder(squad: SquadFolder, names: string[]): Promise<string | undefined> {
  const listing = squad.tree.list(squad.path, 'agents');
  const folders = (await orNotice(listing, "The Squad's agents folder", squad.notify)) ?? [];
  return names
    .map((name) => folders.find((folder) => nameKey(path.basename(folder)) === nameKey(name)))
    .find(Boolean);
}

/** The one that the roster names, or else the one in the member's own folder. */
export async function readCharter(
  squad: SquadFolder,
  row: RosterRow,
  names: string[],
): Promise<Charter | undefined> {
  const label = `The charter that team.md names for ${row.name}`;
  const named = await orNotice(namedCharter(squad, row.charters), label, squad.notify);
  if (named) return named;
  const folder = await memberFolder(squad, names);
  if (folder === undefined) return undefined;
  return orNotice(charterAt(squad, folder, 'charter.md'), `The charter of ${row.name}`, squad.notify);
}

/** A model's name without the remark that often follows it. Undefined where the choice is left open. */
export function modelName(written: string | undefined): string | undefined {
  const name = written?.split(/\s\(|\s[—–-]\s|[,;]/)[0]?.trim() ?? '';
  return isBlank(name) || /^(auto|default)\b/i.test(name) ? undefined : name.slice(0, 100);
}

async function namedCharter(squad: SquadFolder, written: string[]): Promise<Charter | undefined> {
  let problem: UnusableFile | undefined;
  for (const relative of written) {
    // Squad writes even its links from the top of the repository; people write them from the file.
    for (const base of [path.dirname(squad.path), squad.path]) {
      try {
        if (/^[a-z][a-z\d+.-]*:/i.test(relative)) throw new UnusableFile('lies outside the project');
        const file = /[\\/]$/.test(relative) ? `${relative}charter.md` : relative;
        const charter = await charterAt(squad, base, file);
        if (charter) return charter;
      } catch (error) {
        if (!(error instanceof UnusableFile)) throw error;
        problem ??= error;
      }
    }
  }
  if (written.length > 0) throw problem ?? new UnusableFile('does not exist');
  return undefined;
}

async function charterAt(squad: SquadFolder, base: string, relative: string): Promise<Charter | undefined> {
  const file = await squad.tree.read(base, relative);
  if (!file) return undefined;
  if (!/\.(md|markdown)$/i.test(file.path)) throw new UnusableFile('is not a Markdown file');
  if (!file.whole) throw new UnusableFile('is over the limit of 1 MB');
  const sections = await readSections(file.text);
  const under = (title: RegExp): typeof sections =>
    sections.filter(({ titles }) => title.test(titles.at(-1) ?? ''));
  return {
    path: file.path,
    title: fieldIn(under(/^identity\b/i), /^role$/i) ?? sections[1]?.titles[0]?.split(/\s[—–-]\s/)[1],
    model: modelName(fieldIn(under(/^models?\b/i), /^(preferred|model|preferred model)$/i)),
  };
}
