/** The checks that Band guesses from a project's files. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { suggestChecks } from '../../server/team/checks/suggestions.ts';

const scripts = (named: Record<string, unknown>, more = {}) => ({
  'package.json': JSON.stringify({ scripts: named, ...more }),
});

describe('suggested checks', () => {
  let root: string;
  before(() => (root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'band-suggestions-')))));
  after(() => fs.rmSync(root, { recursive: true }));
  const suggest = async (files: Record<string, string>, below = '') => {
    const project = fs.mkdtempSync(join(root, 'project-'));
    for (const [name, text] of Object.entries({ ...files, '.git/HEAD': '' })) {
      fs.mkdirSync(dirname(join(project, name)), { recursive: true });
      fs.writeFileSync(join(project, name), text);
    }
    return (await suggestChecks(join(project, below))).map(({ command }) => command);
  };

  const cases: [Record<string, string>, string[]][] = [
    [{}, []],
    [scripts({ test: 'echo "Error: no test specified" && exit 1' }), []],
    [{ 'package.json': '{ "scripts": ' }, []],
    [{ 'package.json': '\uFEFF{"scripts":{"test":"mocha","lint":4}}' }, ['npm test']],
    [
      scripts({ test: 'jest', lint: 'eslint .', typecheck: 'tsc' }),
      ['npm run typecheck', 'npm run lint', 'npm test'],
    ],
    [scripts({ test: 'npm run lint && jest', lint: 'eslint .' }), ['npm test']],
    [scripts({ test: 'jest --watchAll', 'test:ci': 'jest', lint: 'eslint --fix .' }), ['npm run test:ci']],
    [scripts({ test: 'jest --watchAll=false' }, { packageManager: 'yarn@4.1.0' }), ['yarn test']],
    [{ ...scripts({ test: 'vitest' }), 'bun.lock': '' }, ['bun run test']],
    [{ Makefile: 'test := 1\n.PHONY: test\nlint test: build\n', 'go.mod': '' }, ['make lint', 'make test']],
    [{ Makefile: 'test := 1\ntest-all:\n', 'go.mod': '' }, ['go vet ./...', 'go test ./...']],
    [{ justfile: 'lint file:\n  x\ntest *args:\n  y\n', Makefile: 'check:\n' }, ['just test']],
    [{ 'Cargo.toml': '[workspace]\n', 'deno.json': '{}' }, ['deno test', 'cargo test --workspace']],
    [{ 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' }, ['uv run python -m pytest']],
    [{ 'pyproject.toml': '[project]' }, []],
    [{ 'requirements-test.txt': 'pytest==8\r\n', 'venv/pyvenv.cfg': '' }, ['venv/bin/python -m pytest']],
    [{ Pipfile: '', 'Pipfile.lock': '', 'manage.py': '' }, ['pipenv run python manage.py test']],
    [{ 'test_cart.py': 'class Cart(unittest.TestCase):' }, ['python3 -m unittest']],
    [{ 'setup.py': '', 'tests/test_a.py': 'class A(TestCase):' }, ['python3 -m unittest discover -s tests']],
    [{ 'pyproject.toml': '', 'tests/test_a.py': 'def test_a():' }, ['python3 -m pytest']],
    [{ Makefile: '\uFEFFtest:\r\n\tgo test\r\n' }, ['make test']],
    [{ 'Taskfile.yml': 'tasks:\r\n    lint:fix:\r\n    test:\r\n' }, ['task test']],
    [scripts({ test: 'react-scripts test', typecheck: 'tsc -w' }), ['npm test']],
    [scripts({ test: 'ng test', lint: 'ng lint' }), ['npm run lint']],
    [{ 'settings.gradle': '', gradlew: '' }, ['./gradlew test']],
    [{ 'pom.xml': '', 'build.gradle.kts': '', 'App.sln': '' }, ['gradle test', 'mvn -B test', 'dotnet test']],
  ];
  it('are few, and leave out what would never end, never pass or change the files', async () => {
    for (const [files, expected] of cases)
      assert.deepEqual(await suggest(files), expected, JSON.stringify(files));
  });

  it("use the package manager of a workspace's root", async () => {
    const files = { 'pnpm-lock.yaml': '', 'app/package.json': '{"scripts":{"test":"jest"}}' };
    assert.deepEqual(await suggest(files, 'app'), ['pnpm test']);
  });
});
