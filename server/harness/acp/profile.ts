/** What one coding tool adds to the Agent Client Protocol: how to launch it, and what the protocol leaves out. */
import type { ClientCapabilities, CreateElicitationResponse } from '@agentclientprotocol/sdk';
import type { ToolModel, ToolSkill } from '../../protocol/tool-report.ts';
import type { Harness } from '../../protocol/vocabulary.ts';
import type { CodingAgentOptions, Environment, McpServer } from '../coding-agent.ts';
import type { Connection } from './connection.ts';
import type { ProjectProgram } from './project-programs.ts';
import type { Form } from './questions.ts';
import type { Turn } from './turn.ts';
import type { Workbench } from './workbench.ts';

export type AcpHarness = Exclude<Harness, 'claude-code' | 'codex'>;

export type LaunchOptions = CodingAgentOptions & {
  type: AcpHarness;
  /** The conversation is only opened to look at the tool, so keep it out of the tool's history. */
  isThrowaway?: boolean;
};

export interface Profile<OwnDriver extends Driver = Driver> {
  projectPrograms: ProjectProgram[];
  /** Prepares one process, and starts nothing that outlasts the workbench. */
  prepare(options: LaunchOptions, workbench: Workbench): Promise<OwnDriver>;
  /** Rejects with `signed-out`. */
  listModels(connection: Connection<OwnDriver>): Promise<ToolModel[]>;
  listSkills(options: LaunchOptions): Promise<ToolSkill[]>;
}

/** Lives as long as one process. */
export interface Driver {
  arguments: string[];
  /** The process's whole environment. */
  environment: Environment;
  /** Where the process starts, if not in the agent's folder. */
  startFolder?: string;
  capabilities?: ClientCapabilities;
  /** Those of the agent's servers that go through the protocol. */
  mcpServers: McpServer[];
  /** Session options by id. A conversation from outside Band would bring back its own. */
  fixedOptions: Record<string, string>;
  /** The command line has the model and effort, so the session need not offer them as options. */
  choosesAtLaunch?: boolean;
  /** The one that its environment names, for a tool whose session does not tell. */
  defaultModel?: string;
  /** The tool ends its turn at a denial, so Band gives the reason in another prompt. */
  stopsAtDenial?: boolean;
  /** The tool waits for `Turn.admitsRequest` before each model request. */
  asksBeforeRequests?: boolean;
  /** A second prompt reaches the model after the running call, and cancels nothing. */
  queuesPrompts?: boolean;
  /** The tool opens a session before its MCP servers have answered. */
  outrunsMcpServers?: boolean;
  /** What the tool prints as it dies because another of its processes was setting up the same store. */
  lostRace?: RegExp;
  /** For a tool that would resume a conversation in the folder where it began, whichever folder is asked for. */
  beganElsewhere?(sessionId: string): Promise<boolean>;
  /** Asked once a session is open. Rejects with `signed-out`. */
  verify?(hasModels: boolean): Promise<void>;
  /** For an agent with no model of its own: the one to use in place of the session's, if that will not do. */
  replaceModel?(current: string | undefined): Promise<string | undefined>;
  /** Changes a prompt just enough that the tool finds nothing in it to expand. */
  defuse?(prompt: string): string;
  /** False for what the tool itself says in the model's voice. */
  isModelText?(text: string, messageId: string | undefined, turn: Turn): boolean | Promise<boolean>;
  /** A notification that is not in the protocol, by its method. */
  listeners?: Record<string, (params: unknown, turn: Turn | undefined) => void>;
  /** Undefined for a form that is a question to the person. */
  answerForm?(form: Form, turn: Turn | undefined): Promise<CreateElicitationResponse> | undefined;
  /** Called as a turn begins. What it returns is awaited at the turn's end, while the process still runs. */
  watch?(turn: Turn, sessionId: string): () => Promise<void>;
}
