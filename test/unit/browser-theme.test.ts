/** The browser's theme against what the app expects of VS Code's. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { findPackageRoot } from '../../client/sdk/index.ts';

describe("the browser's theme", () => {
  const folder = join(findPackageRoot(), 'client', 'ui');
  const read = (name: string) => fs.readFileSync(join(folder, name), 'utf8');
  const app = fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(css|tsx?)$/.test(name) && !name.includes('browser-theme'))
    .map(read)
    .join('\n');
  const namesIn = (text: string, pattern: RegExp) => [...new Set(text.match(pattern))];

  it('defines every variable that the app uses', () => {
    const used = namesIn(app, /--vscode-[\w-]+/g);
    const theme = read('styles/browser-theme.css');
    assert.ok(used.includes('--vscode-foreground'));
    assert.deepEqual(
      used.filter((name) => !theme.includes(`${name}:`)),
      [],
    );
  });

  it("keeps its own variables apart from the app's", () => {
    const own = namesIn(read('styles/browser-theme.css'), /--(?!vscode)[\w-]+:/g);
    assert.deepEqual(
      own.filter((name) => app.includes(name)),
      [],
    );
  });

  it('sets every class of the body that the app uses', () => {
    const script = read('browser-theme.ts');
    assert.deepEqual(
      namesIn(app, /(?<=\.)vscode-[\w-]+/g).filter((name) => !script.includes(`'${name}'`)),
      [],
    );
  });
});
