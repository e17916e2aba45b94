/** The SDK's type declarations, as files for `dist/types`. */
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from './bundles.js';

export function declarations() {
  const folder = fs.mkdtempSync(join(tmpdir(), 'band-types-'));
  try {
    const compiler = join(root, 'node_modules', 'typescript', 'bin', 'tsc');
    const words = [compiler, '-p', join(root, '.scripts', 'tsconfig.declarations.json'), '--outDir', folder];
    execFileSync(process.execPath, words, { stdio: ['ignore', 2, 2] });
    return fs
      .readdirSync(folder, { recursive: true })
      .filter((path) => path.endsWith('.d.ts'))
      .map((path) => {
        const text = fs.readFileSync(join(folder, path), 'utf8');
        return { path: join(root, 'dist', 'types', path), contents: text, text };
      });
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
