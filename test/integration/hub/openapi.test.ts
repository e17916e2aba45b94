/** The OpenAPI document against the router, and against what the hub really answers. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { declaredRoutes } from '../../../server/hub/routes/api.ts';
import { startSharedHub } from '../../rig/shared-hub.ts';
import { useHub, type Answer } from './fixture.ts';
import { callRoute, setScene } from './scene.ts';

const committed = JSON.parse(readFileSync(new URL('../../../docs/openapi.json', import.meta.url), 'utf8'));

const SPOILS_THE_SCENE = /^(delete|remove|replace|stop|settle|markProcessed|markFailed|updateParticipant)/;

function operationAt(method: string, path: string): any {
  return committed.paths[path.replace(/:(\w+)/g, '{$1}')]?.[method.toLowerCase()];
}

/** Also refuses a field that the document does not name, which the document itself allows a later hub. */
function strictly(schema: object): z.ZodType {
  const text = JSON.stringify({ ...schema, $defs: committed.components.schemas });
  return z.fromJSONSchema(
    JSON.parse(text.replaceAll('#/components/schemas/', '#/$defs/'), (_key, value) =>
      value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value,
    ),
  );
}

const checks = new Map<object, z.ZodType>();

function assertDocumented(operation: any, { status, body }: Answer): void {
  const label = `${operation.operationId} ${status} ${JSON.stringify(body)}`;
  const listed = operation.responses[status] ?? assert.fail(`Not in the document: ${label}`);
  const { content } = listed.$ref ? committed.components.responses[listed.$ref.split('/').at(-1)] : listed;
  assert.equal(content === undefined, body === undefined, label);
  const schema = content?.['application/json']?.schema;
  if (!schema) return;
  const check = checks.get(schema) ?? strictly(schema);
  checks.set(schema, check);
  assert.deepEqual(check.safeParse(body).error?.issues, undefined, label);
}

describe('hub: OpenAPI', () => {
  const fixture = useHub();

  it('serves the document that is committed, with every route of the router in it', async () => {
    const { body } = await fixture.call(fixture.owner.key, 'GET /api/openapi.json');
    assert.deepEqual(
      body,
      committed,
      'docs/openapi.json is stale. Run: node --import tsx .scripts/openapi.ts',
    );
    const routes = declaredRoutes();
    for (const { id, method, path } of routes) assert.equal(operationAt(method, path)?.operationId, id);
    assert.equal(new Set(routes.map(({ id }) => id)).size, routes.length);
    for (const [, pointer] of JSON.stringify(committed).matchAll(/"\$ref":"#\/([^"]*)"/g)) {
      assert.ok(
        pointer!.split('/').reduce((inner, key) => inner?.[key], committed),
        pointer,
      );
    }
  });

  it('describes what each route answers and how it refuses', async () => {
    let scene = await setScene(fixture);
    for (const route of declaredRoutes()) {
      const operation = operationAt(route.method, route.path);
      const key = scene.keys[route.key ?? 'person'];
      const nowhere = { ...scene, ids: { ...scene.ids, room: 'none', agent: 'none' } };
      assertDocumented(operation, await callRoute(fixture, '', route, scene));
      if (route.path.includes(':'))
        assertDocumented(operation, await callRoute(fixture, key, route, nowhere));
      const answer = await callRoute(fixture, key, route, scene);
      assert.ok(answer.status < 300, `${route.id}: ${JSON.stringify(answer.body)}`);
      assertDocumented(operation, answer);
      if (SPOILS_THE_SCENE.test(route.name)) scene = await setScene(fixture);
    }
  });

  it('asks of a body what the hub asks of it', async () => {
    const path = '/api/v1/agent/chats/:room/messages';
    const documented = strictly(operationAt('POST', path).requestBody.content['application/json'].schema);
    const mentions = [{ id: fixture.owner.id }];
    const cases: [message: object, fits: boolean][] = [
      [{ content: 'Hello', mentions }, true],
      [{ mentions }, false],
      [{ content: 'Hello', mentions: [{ id: 7 }] }, false],
      [{ content: 'Hello', mentions, attachment_ids: Array.from({ length: 11 }, () => 'id') }, false],
    ];
    for (const [message, fits] of cases) {
      const answer = await fixture.call(
        fixture.engineer.key,
        `POST ${path.replace(':room', fixture.roomId)}`,
        { message },
      );
      assert.deepEqual([documented.safeParse({ message }).success, answer.status], [fits, fits ? 201 : 422]);
      assertDocumented(operationAt('POST', path), answer);
    }
  });
});

describe('a shared hub: OpenAPI', () => {
  it('answers without a key exactly what the document says that it does', async () => {
    const hub = await startSharedHub();
    try {
      const open = Object.keys(committed.paths).filter(
        (path) => operationAt('GET', path)?.security?.length === 0,
      );
      assert.deepEqual(open, ['/health', '/api/team/v1/sign-in', '/api/openapi.json']);
      for (const path of open) {
        const answer = await fetch(hub.url + path);
        assertDocumented(operationAt('GET', path), { status: answer.status, body: await answer.json() });
      }
      for (const { method, path } of declaredRoutes().filter((route) => !route.path.includes(':'))) {
        assert.equal((await fetch(hub.url + path, { method })).status, 401, path);
      }
    } finally {
      await hub.dispose();
    }
  });
});
