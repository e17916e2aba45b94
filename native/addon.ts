/** Loads a compiled addon from beside the server's bundle, or says why it cannot. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A feature that this machine cannot provide. The message says what is off, and the fix. */
export class AddonUnavailable extends Error {
  override name = 'AddonUnavailable';
}

export const ADDON_FOLDER = fileURLToPath(new URL('native', import.meta.url));

export function loadAddon<Addon>(name: 'spelling' | 'power', folder: string): Addon {
  const path = join(folder, `${name}.node`);
  const compiler = process.platform === 'darwin' ? 'the Xcode command line tools' : 'g++, make and CMake';
  const fix = `Install Band's extension for ${process.platform}-${process.arch}, or install ${compiler} and run "npm run addons" in Band's checkout.`;
  if (!existsSync(path)) throw new AddonUnavailable(`The ${name} addon was not built. ${fix}`);
  try {
    return createRequire(import.meta.url)(path) as Addon;
  } catch (cause) {
    throw new AddonUnavailable(`The ${name} addon does not load (${firstLine(cause)}). ${fix}`, { cause });
  }
}

export function firstLine(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/\n.*/s, '');
}
