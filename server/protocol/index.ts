/** The editor protocol: everything that a client may import from the server. */
export * from './agent.ts';
export * from './approval-request.ts';
export * from './approval.ts';
export * from './define.ts';
export * from './host.ts';
export * from './launch.ts';
export * from './limits.ts';
export * from './refusal.ts';
export * from './room-messages.ts';
export * from './room-view.ts';
export * from './room.ts';
export * from './server.ts';
export * from './timeline.ts';
export * from './tool-report.ts';
export * from './vocabulary.ts';
export * from './wording.ts';
