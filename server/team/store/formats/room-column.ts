/** The column that ties a row to its room, so that it goes with the room. */
export const ROOM = 'room_id text not null references rooms (id) on delete cascade';
