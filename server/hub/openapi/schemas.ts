/** Turns the wire's zod schemas into the JSON Schema that OpenAPI 3.1 takes. */
import * as z from 'zod';
import * as shapes from '../wire/shapes.ts';

export type JsonSchema = z.core.JSONSchema.BaseSchema;

/** Drops zod's long pattern beside a format, those that many languages cannot compile, and the safe range. */
function tidy({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  if (jsonSchema.format || jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

/** An answer may gain fields, and a default in its schema is only our client's way with an older hub. */
function loosen(context: { jsonSchema: JsonSchema }): void {
  tidy(context);
  if (context.jsonSchema.additionalProperties === false) delete context.jsonSchema.additionalProperties;
  delete context.jsonSchema.default;
}

export function inputSchema(schema: z.ZodType): JsonSchema {
  return embedded(z.toJSONSchema(schema, { io: 'input', override: tidy }));
}

/** Each `Wire…` shape becomes a component, which the answers refer to. */
export function answerSchemas(answers: z.ZodType[]): {
  components: Record<string, JsonSchema>;
  schemaOf(answer: z.ZodType): JsonSchema | undefined;
} {
  const registry = z.registry<{ id: string }>();
  const named = Object.entries(shapes).map(([name, shape]) => [name.replace(/^Wire/, ''), shape] as const);
  for (const [id, shape] of named) registry.add(shape, { id });
  for (const [index, answer] of answers.entries()) registry.add(answer, { id: `answer${index}` });
  const { schemas } = z.toJSONSchema(registry, {
    uri: (id) => `#/components/schemas/${id}`,
    override: loosen,
  });
  const converted = (id: string): JsonSchema => embedded(schemas[id] ?? {});
  return {
    components: Object.fromEntries(
      named
        .map(([id]) => id)
        .sort()
        .map((id) => [id, converted(id)]),
    ),
    schemaOf: (answer) => converted(registry.get(answer)?.id ?? ''),
  };
}

function embedded({ $schema: _dialect, $id: _id, ...schema }: JsonSchema): JsonSchema {
  return schema;
}
