/** Says which parts of the editor protocol a hub can carry. */

/** Each feature of the editor protocol, and the hub's feature that it rests on. */
const RESTS_ON = {
  files: 'files',
  tasks: 'tasks',
  search: 'search',
  'room-settings': 'room_updates',
  executions: 'executions',
  connect: 'agent_keys',
  people: 'people',
};

/** A caller that has a team adds `team`. */
export function editorFeatures(hubFeatures: string[]): string[] {
  const offered = Object.entries(RESTS_ON).filter(([, needed]) => hubFeatures.includes(needed));
  return ['rooms', ...offered.map(([feature]) => feature)];
}
