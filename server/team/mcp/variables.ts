/** The `${…}` variables of an MCP file, by VS Code's rules or Oh My Pi's. */
import { basename, sep } from 'node:path';
import { homeOf, type Place, type Source } from '../../harness/mcp/sources.ts';
import { oneLine } from '../../protocol/index.ts';

const VARIABLE = /\$\{([^{}]+)\}/g;
/** VS Code's variables that need the editor. */
const EDITOR_ONLY = /^(?:(?:command|config):|(?:file|relativeFile)(?:[A-Z]\w*)?$|lineNumber$|selectedText$)/;

/** Why one server cannot be used. The message quotes no value. */
export class UnusableServer extends Error {}

export class Variables {
  /** The variables of the environment that were asked for and are not set. */
  readonly missing = new Set<string>();

  constructor(
    private readonly dialect: Source['dialect'],
    private readonly place: Place,
  ) {}

  /** One pass: a value that itself holds `${…}` stays as it is. */
  expand(text: string): string {
    return text.replace(VARIABLE, (whole, body: string) => {
      const fixed = this.fixed(body);
      if (fixed !== undefined) return fixed;
      const { name, fallback } = this.reference(body) ?? {};
      if (name === undefined) return whole;
      const value = this.lookUp(name);
      if (fallback !== undefined) return value || fallback;
      if (value === undefined) this.missing.add(name);
      return value ?? (this.dialect === 'vscode' ? '' : whole);
    });
  }

  /** The variables of the environment whose values `expand` would put into this text. */
  namesIn(text: string): string[] {
    return bodiesIn(text).flatMap(
      (body) => (this.fixed(body) === undefined && this.reference(body)?.name) || [],
    );
  }

  /** Throws for an input with no value, and for a variable that only VS Code can fill in. */
  checkFillable(text: string): void {
    if (this.dialect !== 'vscode') return;
    for (const body of bodiesIn(text)) {
      const name = inputVariable(body);
      if (name === undefined || this.lookUp(name)) continue;
      throw new UnusableServer(
        `It needs \${${oneLine(body, 80)}}, and VS Code does not share your answer. Set the variable ${oneLine(name, 100)} to it.`,
      );
    }
    const body = bodiesIn(text).find((one) => EDITOR_ONLY.test(one));
    if (!body) return;
    throw new UnusableServer(
      `It needs \${${oneLine(body, 80)}}, which only VS Code can fill in. Use \${env:NAME} or an "envFile" instead.`,
    );
  }

  lookUp(name: string): string | undefined {
    const fold = (one: string): string => (process.platform === 'win32' ? one.toUpperCase() : one);
    return Object.entries(this.place.environment).find(([key]) => fold(key) === fold(name))?.[1];
  }

  private reference(body: string): { name: string; fallback?: string } | undefined {
    if (body.startsWith('env:')) return { name: body.slice('env:'.length) };
    const input = this.dialect === 'vscode' && inputVariable(body);
    if (input) return { name: input };
    const [, name, fallback] = (this.dialect === 'omp' && /^([^:]+)(?::-(.*))?$/s.exec(body)) || [];
    return name === undefined ? undefined : { name, fallback };
  }

  private fixed(body: string): string | undefined {
    const { folder, environment } = this.place;
    if (/^(?:workspaceFolder(?::.*)?|workspaceRoot|cwd)$/.test(body)) return folder;
    if (body === 'workspaceFolderBasename') return basename(folder);
    if (body === 'userHome') return homeOf(environment);
    return body === 'pathSeparator' || body === '/' ? sep : undefined;
  }
}

/** A file that a team shares stays as VS Code needs it, and each person sets `MCP_INPUT_API_KEY` for `input:api-key`. */
function inputVariable(body: string): string | undefined {
  const id = /^input:(.*)$/s.exec(body)?.[1];
  return id === undefined ? undefined : `MCP_INPUT_${id.replace(/\W/g, '_').toUpperCase()}`;
}

function bodiesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].map(([, body = '']) => body);
}
