/** Reads all the files whose MCP servers Band hands to one coding tool. */
import { findSources, type Place } from '../../harness/mcp/sources.ts';
import type { Harness } from '../../protocol/index.ts';
import { decodeText } from '../../storage/encoding.ts';
import { readIfPresent, readServerFile, type ServerEntry, type ServerFile } from './server-file.ts';

/** The place that comes back has the variables that the tool itself would add. */
export async function readConfiguration(
  harness: Harness,
  start: Place,
): Promise<{ files: ServerFile[]; place: Place }> {
  const { sources, enabledServers, disabledServers, place } = await findSources(harness, start, readText);
  const files = await Promise.all(sources.map((source) => readServerFile(source, enabledServers)));
  for (const file of files) file.entries = file.entries.filter(({ name }) => !disabledServers.includes(name));
  return { files, place };
}

/** The servers that count, among `files`. One that is switched off also hides later ones of its name. */
export function effectiveEntries(files: ServerFile[]): ServerEntry[] {
  const taken = new Set<string>();
  return files.flatMap(({ entries, disabled }) => {
    const fresh = entries.filter(({ name }) => !taken.has(name));
    for (const name of [...disabled, ...fresh.map((entry) => entry.name)]) taken.add(name);
    return fresh;
  });
}

async function readText(file: string): Promise<string> {
  const bytes = await readIfPresent(file);
  return bytes ? decodeText(bytes).text : '';
}
