/**
 * All of the server's messages that a page may use, in the sidebar and in a browser. The page draws text from
 * models, so it gets no more than it needs. No DOM, no Node.
 */
import * as protocol from '../../server/protocol/index.ts';

/**
 * Never `host/*`, which states the folder and its trust, `settings/*`, which name programs to run,
 * `file/*`, which take local paths, or `server/stop`.
 */
export const relayedRequests: readonly protocol.RequestType[] = [
  protocol.watchServer,
  protocol.diagnose,
  protocol.toolDefaults,
  protocol.listSkills,
  protocol.listArguments,

  protocol.listAgents,
  protocol.addAgent,
  protocol.editAgent,
  protocol.removeAgent,
  protocol.listUnconnectedAgents,
  protocol.connectAgent,
  protocol.ensureTeam,
  protocol.checkRoleSource,
  protocol.findTeam,
  protocol.initTeam,
  protocol.importTeam,

  protocol.listRooms,
  protocol.createRoom,
  protocol.updateRoom,
  protocol.deleteRoom,
  protocol.openRoom,
  protocol.closeRoom,
  protocol.roomHistory,
  protocol.searchMessages,
  protocol.sendMessage,
  protocol.markRead,
  protocol.resumeRoom,
  protocol.stopRooms,

  protocol.addParticipant,
  protocol.removeParticipant,
  protocol.startSession,
  protocol.stopSession,
  protocol.interruptSession,

  protocol.listPeople,
  protocol.invitePerson,
  protocol.removePerson,
  protocol.createTask,
  protocol.updateTask,

  protocol.getAccount,

  protocol.listApprovals,
  protocol.answerApproval,
  protocol.listRules,
  protocol.revokeRule,

  protocol.roomCost,
  protocol.getBudgets,
  protocol.setBudgets,

  protocol.listChangedTurns,
  protocol.listChanges,
  protocol.readChangedFile,
  protocol.commentOnChange,
  protocol.undoTurn,
  protocol.getChecks,
  protocol.setChecks,
  protocol.acceptWork,

  protocol.listSessions,
  protocol.getSessionInfo,
  protocol.getSessionMessages,
  protocol.resumeSession,

  protocol.getHooks,
  protocol.installHooks,
  protocol.removeHooks,
  protocol.getWorkspaceStatus,
  protocol.dismissWorkspaceStatus,

  protocol.checkSpelling,
  protocol.suggestSpelling,
  protocol.closeSpelling,
];

/** `host/alert` is not among them: a window passes it on only when it cannot show it itself. */
export const relayedNotifications: readonly protocol.NotificationType[] = [
  protocol.accountChanged,
  protocol.signInOpened,
  protocol.roomEvent,
  protocol.roomChanged,
  protocol.roomRemoved,
  protocol.agentsChanged,
  protocol.approvalChanged,
  protocol.workspaceStatusChanged,
  protocol.spellingChanged,
];

export function isRelayed(method: string): boolean {
  return relayedRequests.some((type) => type.method === method);
}
