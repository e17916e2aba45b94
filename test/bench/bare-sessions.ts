/** Hand-offs between two Claude Code sessions with only the Agent SDK around them. */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { createSdkMcpServer, query, tool, type Options } from '@anthropic-ai/claude-agent-sdk';
import * as z from 'zod';
import { rawTool } from '../rig/model/steps.ts';
import { createSandbox, type Sandbox } from '../rig/sandbox.ts';
import { toolPath } from '../rig/tools.ts';
import { using } from './measuring.ts';
import { FIRST_WORDS, markerOf, otherThan, relay, type Runner } from './relay.ts';

const send = (to: Runner, text: string) => rawTool('mcp__room__send_message', { to, text });

export function bareOptions({ environment, project }: Sandbox): Options {
  return {
    pathToClaudeCodeExecutable: toolPath('claude-code'),
    cwd: project.path,
    env: environment,
    permissionMode: 'default',
    systemPrompt: { type: 'preset', preset: 'claude_code' },
  };
}

/** A session that stays, and takes one message after another. */
export function warmSession(options: Options) {
  const messages = new PassThrough({ objectMode: true });
  const ended = drain(query({ prompt: messages, options }));
  return {
    push: (content: string) =>
      messages.write({ type: 'user', message: { role: 'user', content }, parent_tool_use_id: null }),
    async end() {
      messages.end();
      await ended;
    },
  };
}

/** The floor: the tool's handler pushes straight into the other session, and stores nothing. */
export function relayByDirectPush() {
  return using(createSandbox(), async (sandbox) => {
    const start = (runner: Runner) =>
      warmSession(runnerOptions(sandbox, runner, (text) => sessions[otherThan(runner)].push(text)));
    const sessions: Record<Runner, ReturnType<typeof warmSession>> = {
      Ping: start('Ping'),
      Pong: start('Pong'),
    };
    const relayed = relay(sandbox.model, { send });
    sessions.Ping.push(FIRST_WORDS);
    const result = await relayed;
    await Promise.all([sessions.Ping.end(), sessions.Pong.end()]);
    return result;
  });
}

/** Each message starts a new process, which resumes its runner's conversation. */
export function relayByRespawning() {
  return using(createSandbox(), async (sandbox) => {
    const conversations = new Map<Runner, string>();
    const exits = new Map<Runner, Promise<unknown>>();
    const turns: Promise<void>[] = [];
    const wake = (runner: Runner, prompt: string) => {
      const resume = conversations.get(runner);
      if (!resume) conversations.set(runner, randomUUID());
      const options: Options = {
        ...runnerOptions(sandbox, runner, (text) => wake(otherThan(runner), text)),
        ...(resume ? { resume } : { sessionId: conversations.get(runner) }),
        spawnClaudeCodeProcess({ command, args, cwd, env }) {
          const child = spawn(command, args, { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] });
          exits.set(runner, once(child, 'exit'));
          return child;
        },
      };
      turns.push(drain(query({ prompt, options })));
    };
    const relayed = relay(sandbox.model, { send, idle: (runner) => exits.get(runner) });
    wake('Ping', FIRST_WORDS);
    const result = await relayed;
    await Promise.all([...turns, ...exits.values()]);
    return result;
  });
}

function runnerOptions(sandbox: Sandbox, runner: Runner, deliver: (text: string) => unknown): Options {
  const input = { to: z.string(), text: z.string() };
  const sendMessage = tool('send_message', 'Sends a message.', input, async ({ text }) => {
    deliver(text);
    return { content: [{ type: 'text', text: 'sent' }] };
  });
  return {
    ...bareOptions(sandbox),
    systemPrompt: { type: 'preset', preset: 'claude_code', append: `${markerOf(runner)} a runner.` },
    allowedTools: ['mcp__room'],
    mcpServers: { room: createSdkMcpServer({ name: 'room', alwaysLoad: true, tools: [sendMessage] }) },
  };
}

async function drain(session: AsyncIterator<unknown>): Promise<void> {
  while (!(await session.next()).done);
}
