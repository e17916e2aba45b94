/** Stop, Play and what agents say of themselves: the published routes, and ours for one agent at a time. */
import { presentExecution } from '../present.ts';
import { getOwnAgent } from '../store/agents.ts';
import { interrupt, listExecutions, reportState, switchAgent, switchRoom } from '../store/executions.ts';
import { all, one } from '../wire/envelopes.ts';
import { WireExecution } from '../wire/shapes.ts';
import { ReportState } from '../wire/team-requests.ts';
import { parameter, routes, writeRoom, type Routes } from './call.ts';
import { serve } from './operation.ts';

const switches = [
  { mode: 'stop', verb: 'Stop' },
  { mode: 'play', verb: 'Play' },
] as const;

export function humanExecutionRoutes(): Routes {
  const app = routes();

  serve(app, 'GET /agents/:agent/executions', {
    name: 'listExecutions',
    summary: 'List the executions of an agent of yours, one for each room that it is in',
    answer: all(WireExecution),
    handle: (call) =>
      call.var.store.read(async (database) => {
        const agent = await getOwnAgent(database, call.var.caller, parameter(call, 'agent'));
        return { data: (await listExecutions(database, agent.id)).map(presentExecution) };
      }),
  });

  serve(app, 'POST /agents/:agent/executions/:execution/interrupt', {
    name: 'interrupt',
    summary: 'Ask an agent of yours to end its turn',
    answer: one(WireExecution),
    handle: (call) =>
      call.var.store.write(async (work) => {
        const agent = await getOwnAgent(work.database, call.var.caller, parameter(call, 'agent'));
        return { data: presentExecution(await interrupt(work, agent, parameter(call, 'execution'))) };
      }),
  });

  for (const { mode, verb } of switches) {
    serve(app, `POST /chats/:room/agents/${mode}`, {
      name: `${mode}Agents`,
      summary: `${verb} every agent in the room that you may ${mode}`,
      answer: all(WireExecution),
      handle: async (call) => ({
        data: (await writeRoom(call, (work) => switchRoom(work, mode))).map(presentExecution),
      }),
    });
  }

  return app;
}

export function teamExecutionRoutes(): Routes {
  const app = routes();

  for (const { mode, verb } of switches) {
    serve(app, `POST /chats/:room/agents/:agent/${mode}`, {
      name: `${mode}Agent`,
      summary: `${verb} one agent in the room; a repeat changes nothing`,
      key: 'person',
      answer: one(WireExecution),
      async handle(call) {
        const execution = await writeRoom(call, (work) => switchAgent(work, parameter(call, 'agent'), mode));
        return { data: presentExecution(execution) };
      },
    });
  }

  serve(app, 'POST /chats/:room/state', {
    name: 'reportState',
    summary: 'Tell the room what you are doing',
    key: 'agent',
    body: ReportState,
    handle: (call, { body }) => writeRoom(call, (work) => reportState(work, body.state)),
  });

  return app;
}
