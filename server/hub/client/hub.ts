/** How the server talks to a hub, embedded or shared. Every call rejects with a `HubError`. */
import type {
  AgentState,
  Execution,
  HubAgent,
  HubEventType,
  HubFile,
  HubMessage,
  HubRoom,
  HubSearch,
  HubSearchHit,
  HubTask,
  MessageRange,
  NewTask,
  OutgoingMessage,
  Member,
  Progress,
  RoomUpdate,
  TaskChange,
  Upload,
} from './model.ts';

export class HubError extends Error {
  constructor(
    /** The HTTP status, or 0 when the hub did not answer. */
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** A person's bearer token, which expires. */
export interface TokenSource {
  /** Rejects with a `HubError`: status 401 when only a new sign-in helps, 0 when it may work later. */
  current(): Promise<string>;
  /** The hub has refused this token, so `current` must not give it again. */
  reject(token: string): void;
}

/** A key, a key that must first be fetched from where it is kept, or tokens. */
export type Credential = string | { key: TokenSource } | { token: TokenSource };

/** `published` is a hub with none of our additions. */
export type Dialect = 'team' | 'published';

/** Whether the hub can be reached, as the latest call or socket found it. */
export type HubLink = { state: 'online' } | { state: 'offline' | 'unauthorized'; detail: string };

/** What people and agents can both do in a room that they are in. */
export interface RoomAccess {
  getRoom(roomId: string): Promise<HubRoom>;
  listRooms(): Promise<HubRoom[]>;
  /** Adding someone who is already there changes nothing. */
  addParticipant(roomId: string, memberId: string): Promise<void>;
  /** The whole room, whoever was mentioned. */
  listMessages(roomId: string, range: MessageRange): Promise<{ messages: HubMessage[]; hasMore: boolean }>;
  listTasks(roomId: string): Promise<HubTask[]>;
  createTask(roomId: string, task: NewTask): Promise<HubTask>;
  updateTask(roomId: string, number: number, change: TaskChange): Promise<HubTask>;
  /** This and `downloadFile` reject with the code `local_file` when the fault lies with the path. */
  uploadFile(roomId: string, upload: Upload): Promise<HubFile>;
  /** Writes the file to `path`, whole or not at all. */
  downloadFile(roomId: string, fileId: string, path: string): Promise<HubFile>;
  /** Closes the socket and any kept connections. */
  close(): void;
}

export type AgentProfile = Pick<HubAgent, 'name' | 'description' | 'role'>;

export type RoomChange =
  /** A new message or event. */
  | { type: 'message'; roomId: string; message: HubMessage }
  /** The same message with other receipts. */
  | { type: 'receipts'; roomId: string; message: HubMessage }
  | { type: 'tasks'; roomId: string }
  /** The room was added, or its title, participants (presence, state and executions too), pause, archiving or read mark changed. */
  | { type: 'room'; roomId: string }
  | { type: 'removed'; roomId: string }
  /** The room's topics were joined, for the first time or again: what came before was not pushed. */
  | { type: 'joined'; roomId: string };

/** Called once if a watch stops for good before `close`: the key was revoked, or the agent connected elsewhere. */
export type WatchEnd = (reason: HubError) => void;

/** While the hub is away, a call rejects soon with status 0. */
export interface PersonHub extends RoomAccess {
  readonly link: HubLink;
  /** Returns a function that removes the listener. */
  onLink(listener: (link: HubLink) => void): () => void;
  /** A client of the same hub for one of this person's agents. */
  asAgent(apiKey: string): AgentHub;
  profile(): Promise<Member>;
  /** The hub's other people; with a room, those who are not in it. */
  listPeople(notInRoomId?: string): Promise<Member[]>;
  /** One for each room that this agent of the person's is in. */
  listExecutions(agentId: string): Promise<Execution[]>;
  /** Stopping a stopped agent, or playing a running one, changes nothing. */
  stopAgent(roomId: string, agentId: string): Promise<Execution>;
  playAgent(roomId: string, agentId: string): Promise<Execution>;
  /** What the hub offers beyond the published API, such as `files`. */
  features(): Promise<string[]>;
  listAgents(): Promise<HubAgent[]>;
  /** Names are unique for one owner, in any letter case (`name_taken`). */
  registerAgent(profile: AgentProfile, teamKey?: string): Promise<{ agent: HubAgent; apiKey: string }>;
  updateAgent(agentId: string, change: Partial<AgentProfile>): Promise<HubAgent>;
  /** The earlier key stops working and its socket closes. */
  issueAgentKey(agentId: string): Promise<string>;
  /** Its messages stay, under its name; its open receipts fail. */
  deleteAgent(agentId: string): Promise<void>;
  createRoom(room: { memberIds: string[]; maxIdleHops?: number }): Promise<HubRoom>;
  updateRoom(roomId: string, change: RoomUpdate): Promise<HubRoom>;
  deleteRoom(roomId: string): Promise<void>;
  /** The mark never moves back. */
  markRead(roomId: string, sequence: number): Promise<void>;
  /** Newest first. */
  search(search: HubSearch): Promise<{ hits: HubSearchHit[]; hasMore: boolean }>;
  /** Its open receipts fail. */
  removeParticipant(roomId: string, memberId: string): Promise<void>;
  /** Lifts a pause and resets the hop counts, as a person's message also does. */
  continueRoom(roomId: string): Promise<void>;
  send(roomId: string, message: OutgoingMessage): Promise<HubMessage>;
  /**
   * Follows every room that the person is in or later joins, reconnecting as needed. Resolves once connected, or
   * once the hub is found to be away, and rejects only on a refusal. After `onEnd` it can be called again.
   */
  watch(listener: (change: RoomChange) => void, onEnd?: WatchEnd): Promise<void>;
}

export interface ControlHint {
  mode: 'stop' | 'play' | 'interrupt';
  roomId?: string;
}

export interface Claim {
  /** Only messages from these people and their agents are claimed. */
  ownerIds: string[];
  /** Also claims what is already in a turn, which only a crash leaves behind between turns. */
  includeInTurn: boolean;
  limit: number;
}

export type Settlement =
  | { state: 'done'; messageIds: string[]; closingMessage?: OutgoingMessage; progress?: Progress }
  | { state: 'failed'; messageIds: string[]; reason: string }
  /** Puts messages that are in a turn, or failed, back in the queue. */
  | { state: 'waiting'; messageIds: string[] };

/** While the hub is away, a call waits for it until `close`, since a turn that fails is paid for twice. */
export interface AgentHub extends RoomAccess {
  /**
   * Until the returned function is called, calls about this room, or all calls, do not wait: if the hub is away
   * they reject soon with status 0, as a person's do.
   */
  stopWaiting(roomId?: string): () => void;
  /** The agent's owner and the owner's other agents. The room only says whose `stopWaiting` applies. */
  listPeers(roomId?: string): Promise<Member[]>;
  /** Its own messages whose receipts are not done, oldest first, without claiming them. */
  listBacklog(roomId: string): Promise<HubMessage[]>;
  /**
   * Marks its oldest waiting messages as in a turn and counts an attempt, in one step; none in a paused room.
   * `strangers` are the people outside `ownerIds` on whose behalf a message waits.
   */
  claim(roomId: string, claim: Claim): Promise<{ messages: HubMessage[]; strangers: Member[] }>;
  /** Stores the closing message and the receipts in one transaction, so a crash cannot part them. */
  settle(roomId: string, settlement: Settlement): Promise<void>;
  send(roomId: string, message: OutgoingMessage, progress?: Progress): Promise<HubMessage>;
  /** Wakes nobody. `content` is at most 16,384 characters. */
  postEvent(roomId: string, event: { type: HubEventType; content: string }): Promise<void>;
  /** Shown to the room while the agent is connected. Allowed while it is stopped. Never waits for the hub. */
  reportState(roomId: string, state: AgentState): Promise<void>;
  /** While it watches: `stop` and `play` only prompt a read of the executions. With no room, they are about all. */
  onControl(listener: (hint: ControlHint) => void): void;
  /** Calls `wake` when a message for this agent may be waiting: on a mention, a lifted pause or a (re)join. */
  watch(wake: (roomId: string) => void, onEnd?: WatchEnd): Promise<void>;
}
