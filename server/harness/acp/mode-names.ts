/** Each ACP tool's own name for each permission step. */
import type { ToolReport } from '../../protocol/tool-report.ts';
import type { AcpHarness } from './profile.ts';

export const modeNames: Record<AcpHarness, ToolReport['modes']> = {
  copilot: {
    'read-only': 'Native, reading tools only',
    ask: 'Native',
    edit: 'Native (Band accepts edits)',
    full: 'Yolo',
  },
  omp: {
    'read-only': 'always-ask, reading tools only',
    ask: 'always-ask',
    edit: 'always-ask (Band accepts edits)',
    full: 'yolo',
  },
  opencode: { 'read-only': 'deny', ask: 'ask', edit: 'ask (Band accepts edits)', full: 'allow' },
};
