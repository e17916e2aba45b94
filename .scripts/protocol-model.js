/** Reads `server/protocol` into its messages and a JSON Schema of each, with the source's doc comments. */
import * as fs from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from './bundles.js';

const folder = join(root, 'server', 'protocol');
const COMMENT = String.raw`/\*\*((?:(?!\*/)[^])*)\*/\s*`;
const DIRECTION = /^(?:\w+ to server|Server to )/;
/** Starts the name of a field that stands in for a comment. */
const MARK = 'comment:';

export async function readProtocol() {
  const index = fs.readFileSync(join(folder, 'index.ts'), 'utf8');
  const files = [...index.matchAll(/from '\.\/(.+)'/g)].map(([, file]) => file);
  const comments = new Map(files.flatMap((file) => commentsIn(fs.readFileSync(join(folder, file), 'utf8'))));
  const { z, ...declared } = await load();

  const names = z.registry();
  const schemas = {};
  const messages = [];
  for (const [name, value] of Object.entries(declared)) {
    const description = comments.get(name);
    if (value instanceof z.ZodType && !names.has(value)) {
      names.add(value, { id: name, ...(description && { description }) });
      schemas[name] = value;
    } else if (typeof value?.method === 'string') {
      if (!DIRECTION.test(description ?? ''))
        throw new Error(
          `The comment on ${value.method} must open with its direction, as in "Client to server."`,
        );
      const key = value.method.replaceAll('/', '.');
      messages.push({ key, method: value.method, description, isRequest: 'result' in value });
      schemas[`${key}.params`] = value.params;
      if (value.result) schemas[`${key}.result`] = value.result;
    }
  }
  // As input, a field with a default is optional and unknown fields pass, which is what lets the protocol grow.
  const { properties, $defs } = z.toJSONSchema(z.object(schemas), { metadata: names, io: 'input' });
  const definitions = Object.entries({ ...properties, ...$defs }).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    version: declared.PROTOCOL_VERSION,
    limits: declared.limits,
    messages: messages.sort((a, b) => (a.method < b.method ? -1 : 1)),
    definitions: JSON.parse(JSON.stringify(Object.fromEntries(definitions)), withDescriptions),
  };
}

/** The comment on each exported constant. Those on an enumeration's values are added to it. */
function commentsIn(source) {
  const declarations = new RegExp(String.raw`^(?:${COMMENT})?export const (\w+)([^]*?;)$`, 'gm');
  return [...source.matchAll(declarations)].map(([, comment = '', name, body]) => {
    const values = [...body.matchAll(new RegExp(`${COMMENT}'([\\w-]+)',`, 'g'))];
    const notes = values.map(([, note, value]) => `\`${value}\`: ${textOf(note)}`);
    return [name, [textOf(comment), ...notes].join(' ').trim()];
  });
}

/** Runs the protocol's code with each field's comment turned into a field, which then follows it through `extend`. */
async function load() {
  const field = (name, comment) =>
    `'${MARK}${name}': z.literal(${JSON.stringify(textOf(comment))}).optional(), `;
  const withCommentFields = (declaration) =>
    declaration
      .replace(new RegExp(`${COMMENT}(?=(\\w+)[:,])`, 'g'), (_, comment, name) => field(name, comment))
      .replace(
        new RegExp(`${COMMENT}(z\\.object\\(\\{)`, 'g'),
        (_, comment, opening) => opening + field('', comment),
      );
  const onLoad = ({ path }) => {
    const source = fs.readFileSync(path, 'utf8');
    const constants = /^(?:export )?const [^]*?;$/gm;
    return {
      loader: 'ts',
      contents: source.includes("'zod'") ? source.replace(constants, withCommentFields) : source,
    };
  };
  const { outputFiles } = await build({
    stdin: { contents: "export * as z from 'zod'; export * from './index.ts';", resolveDir: folder },
    bundle: true,
    format: 'esm',
    write: false,
    plugins: [{ name: 'comments', setup: (plugin) => plugin.onLoad({ filter: /\.ts$/ }, onLoad) }],
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);
}

/** Turns those fields back into descriptions, and drops the bounds that every JavaScript integer has. */
function withDescriptions(_key, schema) {
  if (Math.abs(schema) === Number.MAX_SAFE_INTEGER) return undefined;
  if (schema?.type !== 'object' || !schema.properties) return schema;
  for (const [key, value] of Object.entries(schema.properties)) {
    if (!key.startsWith(MARK)) continue;
    const described = key === MARK ? schema : schema.properties[key.slice(MARK.length)];
    if (described) described.description = value.const;
    delete schema.properties[key];
  }
  return schema;
}

function textOf(comment) {
  return comment.replace(/\s*\n\s*\*?\s*/g, ' ').trim();
}
