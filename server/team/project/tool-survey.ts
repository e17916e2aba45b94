/** Asks the coding tools what they offer, as seldom as it can. */
import type { Environment } from '../../harness/coding-agent.ts';
import { inspectTool } from '../../harness/inspect-tool.ts';
import type { Harness, ToolReport } from '../../protocol/index.ts';
import { toolOptions } from '../coding-tools.ts';
import type { Services } from '../services.ts';
import type { Tools } from './placement.ts';

export interface SurveyedTools extends Tools {
  inspect(harness: Harness): Promise<ToolReport>;
  /** Starts no tool. */
  isInstalled(harness: Harness): Promise<boolean>;
}

const READY_REPORT_MS = 10 * 60_000;

export class ToolSurvey {
  private readonly ready = new Map<string, { report: ToolReport; at: number }>();

  constructor(private readonly services: Services) {}

  /** For one request. A tool that is not ready is asked again by the next, since the person may be fixing it. */
  async toolsIn(environment: Environment): Promise<SurveyedTools> {
    const settings = await this.services.settings.read();
    const optionsOf = (harness: Harness): ReturnType<typeof toolOptions> =>
      toolOptions(this.services, harness, environment, settings);
    const pathOf = once(async (harness) => {
      const { findTool } = await import('../../harness/finding/find-tool.ts');
      return (await findTool(optionsOf(harness)).catch(() => undefined))?.path;
    });
    return {
      preferred: settings.defaultCodingAgent,
      isInstalled: async (harness) => (await pathOf(harness)) !== undefined,
      inspect: once(async (harness) => {
        const key = `${harness} ${await pathOf(harness)}`;
        const known = this.ready.get(key);
        if (known && Date.now() - known.at < READY_REPORT_MS) return known.report;
        const report = await inspectTool(optionsOf(harness));
        if (report.status === 'ready') this.ready.set(key, { report, at: Date.now() });
        return report;
      }),
    };
  }
}

function once<Answer>(ask: (harness: Harness) => Promise<Answer>): (harness: Harness) => Promise<Answer> {
  const answers = new Map<Harness, Promise<Answer>>();
  return (harness) => {
    const answer = answers.get(harness) ?? ask(harness);
    answers.set(harness, answer);
    return answer;
  };
}
