/** Writes docs/protocol.md and docs/protocol.schema.json: `node .scripts/protocol-reference.js [--out FOLDER]`. */
import * as fs from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { format, resolveConfig } from 'prettier';
import { root } from './bundles.js';
import { readProtocol } from './protocol-model.js';

const BOUNDS = {
  minimum: 'at least',
  exclusiveMinimum: 'above',
  maximum: 'at most',
  minLength: 'length at least',
  maxLength: 'length at most',
  minItems: 'length at least',
  maxItems: 'length at most',
};

const docs = join(root, 'docs');
const { out = docs } = parseArgs({ options: { out: { type: 'string' } } }).values;
const protocol = await readProtocol();
for (const [name, text] of [
  ['protocol.md', page(protocol)],
  ['protocol.schema.json', JSON.stringify(schema(protocol))],
]) {
  const filepath = join(docs, name);
  fs.writeFileSync(join(out, name), await format(text, { ...(await resolveConfig(filepath)), filepath }));
}

function schema({ version, messages, definitions }) {
  const reference = (key) => ({ $ref: `#/$defs/${key}` });
  const envelopes = messages.map(({ key, method, description, isRequest }) => {
    const id = isRequest ? { id: { anyOf: [{ type: 'integer' }, { type: 'string' }] } } : {};
    const needsParams = !isRequest || !isOptional(definitions[`${key}.params`]);
    const properties = {
      jsonrpc: { const: '2.0' },
      ...id,
      method: { const: method },
      params: reference(`${key}.params`),
    };
    const required = Object.keys(properties).filter((name) => name !== 'params' || needsParams);
    return [key, { title: method, description, type: 'object', properties, required }];
  });
  return {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    title: `Band's editor protocol, version ${version}`,
    description:
      'Any one request or notification. For a method such as room/list, $defs has room.list, room.list.params and, for a request, room.list.result.',
    anyOf: messages.map(({ key }) => reference(key)),
    $defs: { ...Object.fromEntries(envelopes), ...definitions },
  };
}

function isOptional(params) {
  return params.type === 'object' && !params.required;
}

function page({ version, limits, messages, definitions }) {
  const introduction = fs
    .readFileSync(new URL('protocol-reference.md', import.meta.url), 'utf8')
    .replaceAll('{{version}}', version)
    .replaceAll('{{frameValues}}', limits.jsonValues.toLocaleString('en-US'))
    .replaceAll('{{frameMegabytes}}', limits.frameBytes / 1024 ** 2);
  const groups = [...new Set(messages.map(({ method }) => method.split('/')[0]))];
  const index = groups.map((group) => {
    const members = messages.filter(({ method }) => method.startsWith(`${group}/`));
    return `- ${members.map(({ method }) => link(method)).join(', ')}`;
  });
  const sections = messages.flatMap(({ key, method, description, isRequest }) => [
    `### \`${method}\``,
    `**${isRequest ? 'Request' : 'Notification'}.** ${description}`,
    ...declarations({
      Params: definitions[`${key}.params`],
      ...(isRequest && { Result: definitions[`${key}.result`] }),
    }),
  ]);
  const types = Object.entries(definitions)
    .filter(([name]) => !name.includes('.'))
    .flatMap(([name, { description, ...type }]) => [
      `### \`${name}\``,
      description ?? '',
      ...declarations({ [name]: type }),
    ]);
  return [introduction, '## Messages', index.join('\n'), ...sections, '## Types', ...types].join('\n\n');
}

/** As TypeScript, followed by links to the types that they name. */
function declarations(types) {
  const lines = Object.entries(types).map(
    ([name, type]) => `${commentOn(type)}type ${name} = ${typeOf(type)};`,
  );
  const used = [...JSON.stringify(types).matchAll(/"#\/\$defs\/(\w+)"/g)].map(([, name]) => link(name));
  return [
    ['```ts', ...lines, '```'].join('\n'),
    used.length > 0 ? `See ${[...new Set(used)].join(', ')}.` : '',
  ];
}

function typeOf(type) {
  const variants = type.anyOf ?? type.oneOf;
  if (type.$ref) return type.$ref.split('/').pop();
  if (variants)
    return variants.map((variant) => `\n${commentOn(variant, false)}| ${typeOf(variant)}`).join('');
  if (type.allOf) return type.allOf.map((part) => `(${typeOf(part)})`).join(' & ');
  if ('const' in type || type.enum)
    return (type.enum ?? [type.const]).map((one) => JSON.stringify(one)).join(' | ');
  if (Array.isArray(type.type)) return type.type.map((one) => typeOf({ ...type, type: one })).join(' | ');
  if (type.type === 'array') return `(${typeOf(type.items ?? {})})[]`;
  if (type.type === 'object') return objectOf(type);
  return type.type === 'integer' ? 'number' : (type.type ?? 'unknown');
}

function objectOf({ properties, required = [], additionalProperties }) {
  if (!properties) return `Record<string, ${typeOf(additionalProperties ?? {})}>`;
  const fields = Object.entries(properties).map(
    ([name, type]) =>
      `${commentOn(type)}${JSON.stringify(name)}${required.includes(name) ? '' : '?'}: ${typeOf(type)};`,
  );
  return `{${fields.join(' ')}}`;
}

function commentOn(type, withFacts = true) {
  const parts = withFacts ? [type, ...(type.anyOf ?? [])] : [];
  const facts = parts.flatMap((part) => [
    ...(part.type === 'integer' ? ['an integer'] : []),
    ...Object.entries(BOUNDS).flatMap(([bound, words]) => (bound in part ? `${words} ${part[bound]}` : [])),
    ...('default' in part ? [`\`${JSON.stringify(part.default)}\` by default`] : []),
  ]);
  const summary =
    facts.length > 0 ? `${facts.join(', ').replace(/^./, (first) => first.toUpperCase())}.` : '';
  const text = [type.description, summary].filter(Boolean).join(' ');
  return text ? `\n/** ${text} */\n` : '';
}

function link(heading) {
  return `[\`${heading}\`](#${heading.toLowerCase().replace(/[^\w-]/g, '')})`;
}
