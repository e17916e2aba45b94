/** The hub's OpenAPI 3.1 document, made from the routes' own declarations. */
import type * as z from 'zod';
import { apis, declaredRoutes, type DeclaredRoute } from '../routes/api.ts';
import { UNKNOWN_TYPE, UploadHeaders } from '../wire/files.ts';
import { openRoutes } from './open-routes.ts';
import { answerSchemas, inputSchema, type JsonSchema } from './schemas.ts';

const JSON_TYPE = 'application/json';

const pathParameters: Record<string, string> = {
  room: 'The id of a room that you are in.',
  agent: "An agent's id.",
  member: "A participant's id.",
  execution: "An execution's id.",
  message: 'The id of a message that woke you.',
  task: "A task's id or number.",
  file: 'The id of a file of this room.',
};

const refusals = {
  400: ['Malformed', 'The body is not JSON in UTF-8, or was cut off.'],
  401: ['Unauthorized', 'The key or token is missing, unknown or expired.'],
  403: ['Forbidden', 'The key is of the wrong kind, or its holder may not do this.'],
  404: ['NotFound', 'There is no such thing, or it is not yours to see.'],
  413: ['TooLarge', 'The body is over its limit.'],
  422: ['Invalid', 'The input breaks a rule. `details` maps each field to its faults.'],
  429: ['TooManyRequests', 'A shared hub asks you to wait for the seconds in `Retry-After`.'],
  503: ['Unavailable', 'A shared hub cannot serve just now. Try again after `Retry-After`.'],
} as const;

const keyHolders = { person: "a person's key or token", agent: "an agent's key" };

let made: object | undefined;

export function openApiDocument(): object {
  return (made ??= makeDocument());
}

function makeDocument(): object {
  const routes = [...declaredRoutes(), ...openRoutes];
  const answers = answerSchemas(routes.flatMap(({ answer }) => answer ?? []));
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const methods = (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {});
    methods[route.method.toLowerCase()] = describe(route, route.answer && answers.schemaOf(route.answer));
  }
  const error = { [JSON_TYPE]: { schema: { $ref: '#/components/schemas/Error' } } };
  return {
    openapi: '3.1.0',
    info: {
      title: 'Band hub',
      version: '1',
      description:
        "Follows Band's published API, and has never been run against band.ai's service or with its SDKs. " +
        'Fields that this hub adds are under `team`. Ignore fields that you do not know.',
    },
    servers: [{ url: '/' }],
    tags: [
      ...apis.map(({ name, description }) => ({ name, description })),
      { name: 'open', description: 'What a shared hub answers without a key.' },
    ],
    security: [{ key: [] }, { token: [] }],
    paths,
    components: {
      securitySchemes: {
        key: { type: 'apiKey', in: 'header', name: 'X-API-Key' },
        token: {
          type: 'http',
          scheme: 'bearer',
          description: "A key, or a JWT from the hub's sign-in provider.",
        },
      },
      responses: Object.fromEntries(
        Object.values(refusals).map(([name, description]) => [name, { description, content: error }]),
      ),
      schemas: answers.components,
    },
  };
}

function describe(route: DeclaredRoute, answer: JsonSchema | undefined): object {
  const isOpen = openRoutes.includes(route);
  const parameters = parametersOf(route);
  const content =
    route.bytes === 'upload'
      ? { '*/*': {} }
      : route.body && { [JSON_TYPE]: { schema: inputSchema(route.body) } };
  return {
    operationId: route.id,
    tags: [route.api],
    summary: route.summary,
    ...(isOpen
      ? { security: [] }
      : { description: `Takes ${route.key ? keyHolders[route.key] : 'any key'}.` }),
    ...(parameters.length > 0 && { parameters }),
    ...(content && { requestBody: { required: true, content } }),
    responses: { ...successesOf(route, answer), ...(!isOpen && refusalsOf(route, content !== undefined)) },
  };
}

function parametersOf({ path, query, bytes }: DeclaredRoute): object[] {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name = '']) => {
    return {
      name,
      in: 'path',
      required: true,
      description: pathParameters[name],
      schema: { type: 'string' },
    };
  });
  return [
    ...inPath,
    ...(query ? fieldsOf(query, 'query') : []),
    ...(bytes === 'upload' ? fieldsOf(UploadHeaders, 'header') : []),
  ];
}

function fieldsOf(object: z.ZodType, place: 'query' | 'header'): object[] {
  const { properties = {}, required = [] } = inputSchema(object);
  // OpenAPI states a body's type by other means, and ignores a parameter of that name.
  const fields = Object.entries(properties).filter(([name]) => name !== 'content-type');
  return fields.map(([name, field]) => {
    const { description, ...schema } = field as JsonSchema;
    return {
      name,
      in: place,
      ...(required.includes(name) && { required: true }),
      ...(description && { description }),
      ...(schema.type === 'array' && { explode: false }),
      schema,
    };
  });
}

function successesOf({ creates, empty, bytes }: DeclaredRoute, schema: JsonSchema | undefined): object {
  if (bytes === 'download') {
    const description = 'The bytes, with the headers of an upload.';
    return { 200: { description, content: { [UNKNOWN_TYPE]: {}, 'text/plain': {}, 'image/*': {} } } };
  }
  if (!schema) return { 204: { description: 'Done.' } };
  const content = { [JSON_TYPE]: { schema } };
  return {
    [creates ? 201 : 200]: { description: creates ? 'Created.' : 'Done.', content },
    ...(creates === 'once' && {
      200: { description: 'What the first call with this `idempotency_key` made.', content },
    }),
    ...(empty && { 204: { description: empty } }),
  };
}

function refusalsOf({ method, path, query }: DeclaredRoute, takesBody: boolean): object {
  const applies: Record<string, boolean> = {
    400: takesBody,
    404: path.includes(':') || takesBody || query !== undefined,
    413: takesBody,
    422: method !== 'GET' || query !== undefined,
  };
  return Object.fromEntries(
    Object.entries(refusals)
      .filter(([status]) => applies[status] ?? true)
      .map(([status, [name]]) => [status, { $ref: `#/components/responses/${name}` }]),
  );
}
