/** Limits that the server enforces and that clients can check before sending. */
export const limits = {
  messageCharacters: 200_000,
  frameBytes: 8 * 1024 * 1024,
  jsonValues: 100_000,
  roomParticipants: 64,
  attachments: 10,
  localLinks: 8,
  attachmentBytes: 100 * 1024 * 1024,
  toolOutputBytes: 64 * 1024,
  unsentBytes: 8 * 1024 * 1024,
} as const;
