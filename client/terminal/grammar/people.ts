/** The commands about people and their agents in a shared room. */
import type { Command } from 'commander';
import { parseId } from '../arguments.ts';
import { lazy, printing } from './declare.ts';

export function addPeople(program: Command): void {
  const load = (): Promise<typeof import('../commands/people.ts')> => import('../commands/people.ts');
  const room = "a room's id, or its start";
  const inRoom = (parent: Command, name: string, description: string): Command =>
    printing(parent, name, description).argument('<room>', room, parseId);

  printing(program, 'people', "list the hub's other people, or who is in a room")
    .argument('[room]', room, parseId)
    .action(lazy(async () => (await load()).list));
  inRoom(program, 'invite', 'let a person into a room')
    .argument('<name>', 'a name or an id from "band people"')
    .action(lazy(async () => (await load()).invite));
  inRoom(program, 'join', 'bring your agents into a room, and leave them running in this folder')
    .argument('<agents...>', 'their names')
    .action(lazy(async () => (await load()).join));
  inRoom(program, 'remove', 'take a person, with their agents, or one agent out of a room')
    .argument('<name>', 'a name or an id from "band people ROOM"')
    .action(lazy(async () => (await load()).remove));
  inRoom(program, 'leave', 'leave a room, with your agents').action(lazy(async () => (await load()).leave));

  const agent = program.commands.find((command) => command.name() === 'agent') ?? program;
  inRoom(agent, 'stop', 'stop one agent in a room, wherever it runs')
    .argument('<name>', 'the agent')
    .action(lazy(async () => (await load()).stop));
  inRoom(agent, 'play', 'let a stopped agent go on, wherever it runs')
    .argument('<name>', 'the agent')
    .action(lazy(async () => (await load()).play));
}
