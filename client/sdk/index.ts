/** A typed Node client for Band's server, with the protocol that it speaks. It never exits the process. */
export * from '../../server/protocol/index.ts';
export { type BandClient, connect, type ConnectOptions } from './client.ts';
export { ConnectionError, type ConnectionProblem, ServerFault } from './errors.ts';
export type { Excerpt } from '../../server/protocol/excerpt.ts';
export type { ExtensionApi } from './extension-api.ts';
export { followRoom, type FollowedRoom } from './follow-room.ts';
export { bandHome, type Environment } from './home.ts';
export { findPackageRoot, readBuild } from './package.ts';
export { openProject, Project, type ProjectHost, type ProjectOptions, type TaskOptions } from './project.ts';
export type { RoomLimits } from './room-limits.ts';
export { openServerSocket, type ServerSocketOptions } from './server-socket.ts';
export { stopRunningServer } from './stop-server.ts';
export type { Answer, RunningTask, TaskUpdate } from './task.ts';
