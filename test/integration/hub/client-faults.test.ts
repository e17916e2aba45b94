/** Both dialects of the client behind a network that loses requests, answers and sockets. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { connectPerson } from '../../../server/hub/client/connect.ts';
import type {
  AgentHub,
  ControlHint,
  HubLink,
  PersonHub,
  RoomChange,
} from '../../../server/hub/client/hub.ts';
import type { HubMessage } from '../../../server/hub/client/model.ts';
import { TIMING, type Timing } from '../../../server/hub/client/timing.ts';
import { startFaultyNetwork, type Fault, type FaultyNetwork } from '../../rig/faulty-network.ts';
import { startPublishedOnly } from '../../rig/published-only.ts';
import { Inbox, refuses, to, useHub } from './fixture.ts';

const SEND = /^POST \S+\/messages$/;
const CLAIM = /^POST \S+\/(claim|processing)$/;
const SETTLE = /^POST \S+\/(settle|processed)$/;

for (const dialect of ['team', 'published'] as const) {
  describe(`hub: faults, ${dialect} dialect (SQLite)`, () => {
    const f = useHub();
    let network: FaultyNetwork;
    /** The last stop before the hub. */
    let gate: { target: string };
    let person: PersonHub;
    let engineer: AgentHub;
    /** An account of its own, because the local person's key changes when the hub restarts. */
    let owner: typeof f.owner;
    let agent: typeof f.engineer;
    let roomId: string;

    function connect(timing: Partial<Timing> = {}): void {
      person = f.own(
        connectPerson(network.url, owner.key, {
          dialect,
          timing: { ...TIMING, pauses: [0, 10], landing: 0, ...timing },
        }),
      );
      engineer = f.own(person.asAgent(agent.key));
    }

    beforeEach(async () => {
      owner = await f.person('owner');
      agent = await f.agent('Engineer', 'engineer', owner);
      roomId = (await owner.hub.createRoom({ memberIds: [agent.id] })).id;
      const proxy = dialect === 'published' ? f.own(await startPublishedOnly(f.server.url)) : undefined;
      network = f.own(await startFaultyNetwork(proxy?.url ?? f.server.url));
      gate = proxy ?? network;
      connect();
    });

    const claim = async (includeInTurn: boolean) =>
      (await engineer.claim(roomId, { ownerIds: [owner.id], includeInTurn, limit: 50 })).messages;
    const attempts = (messages: HubMessage[]) =>
      messages.map(({ text, receipts }) => [text, receipts[0]?.attempts]);
    const stored = async () => (await owner.hub.listMessages(roomId, { limit: 100 })).messages;
    const wordsOf = ({ text }: HubMessage) => text.replace(/^@\w+ +/, '');
    const waitForTries = async (count: number) => {
      for (let seen = 0; seen < count; seen++) await network.nextRequest(/./);
    };

    it('stores a send once, however its tries end', async () => {
      const faults: Fault[] = ['cut-before', 'cut-after', { status: 502 }, { status: 503 }, { status: 504 }];
      for (const [index, fault] of faults.entries()) {
        network.failNext(SEND, fault);
        assert.equal((await person.send(roomId, to(agent, 'The same words.'))).sequence, index + 1);
      }
      assert.equal((await stored()).length, faults.length);
    });

    it("fails a person's send soon, stores it once when it is sent again, and goes online by itself", async () => {
      const links = new Inbox<HubLink>();
      person.onLink(links.add);
      network.faultFor = (request) => {
        if (!SEND.test(request)) return undefined;
        network.faultFor = () => ({ status: 502 });
        return 'cut-after';
      };
      const message = to(agent);
      await refuses(person.send(roomId, message), 0, 'unreachable', /HTTP 502/);
      assert.equal((await links.take()).state, 'offline');
      network.restore();
      assert.deepEqual(await links.take(), { state: 'online' });
      assert.equal((await person.send(roomId, message)).sequence, 1);
      assert.equal((await stored()).length, 1);
    });

    it('finds a claim whose answer is lost, with no message twice and none marked as a repeat', async () => {
      await owner.hub.send(roomId, to(agent, 'First'));
      const first = await claim(true);
      await owner.hub.send(roomId, to(agent, 'Second'));
      network.failNext(CLAIM, 'cut-before', 'cut-after');
      const second = await claim(false);
      assert.deepEqual(second.map(wordsOf), ['Second']);

      await engineer.settle(roomId, { state: 'done', messageIds: [...first, ...second].map(({ id }) => id) });
      await owner.hub.send(roomId, to(agent, 'Third'));
      network.failNext(CLAIM, 'cut-after');
      assert.deepEqual((await claim(true)).map(wordsOf), ['Third']);
      assert.deepEqual(attempts(await stored()), [
        ['First', 1],
        ['Second', 1],
        ['Third', 1],
      ]);
    });

    it('still marks what a crash left in a turn as a repeat when the claim is lost', async () => {
      await owner.hub.send(roomId, to(agent));
      await claim(true);
      connect();
      network.failNext(CLAIM, 'cut-before');
      assert.deepEqual(
        (await claim(true)).map(({ receipts }) => receipts[0]?.attempts),
        [2],
      );
    });

    it('keeps closing text through an outage and a lost answer', async () => {
      const { id } = await owner.hub.send(roomId, to(agent));
      await claim(true);
      network.goDown();
      const settling = engineer.settle(roomId, {
        state: 'done',
        messageIds: [id],
        closingMessage: to(owner, 'Done.'),
      });
      await waitForTries(20);
      network.failNext(SETTLE, 'cut-after', 'cut-after');
      network.restore();
      await settling;
      assert.deepEqual(
        (await stored()).map((each) => [wordsOf(each), each.receipts[0]?.state]),
        [
          ['Please go on.', 'done'],
          ['Done.', undefined],
        ],
      );
    });

    it('makes a task once, and does not repeat an event that may have arrived', async () => {
      network.failNext(/^POST \S+\/tasks$/, 'cut-before', 'cut-after');
      assert.equal((await engineer.createTask(roomId, { subject: 'Fix it' })).number, 1);
      assert.equal((await owner.hub.listTasks(roomId)).length, 1);
      network.failNext(/events/, 'cut-after');
      await refuses(engineer.postEvent(roomId, { type: 'thought', content: 'Hmm' }), 0, 'unreachable');
      assert.equal((await stored()).length, 1);
    });

    it("takes a proxy's own pages for an outage, and not for a room that is gone", async () => {
      await person.profile();
      for (const status of [404, 302, 200]) {
        network.faultFor = () => ({ status });
        await refuses(person.getRoom(roomId), 0, 'unreachable', /Something else answers/);
      }
      const reading = engineer.listBacklog(roomId);
      for (let tries = 0; tries < 6; tries++) await network.nextRequest(/agent.+messages/);
      const posting = engineer.postEvent(roomId, { type: 'thought', content: 'Hmm' });
      await waitForTries(10);
      network.restore();
      assert.deepEqual(await Promise.all([reading, posting]), [[], undefined]);
      assert.equal((await stored()).length, 1);
    });

    it('takes a deletion whose answer is lost as done', async () => {
      network.failNext(/^DELETE/, 'cut-after');
      await person.deleteRoom(roomId);
      await refuses(person.deleteRoom(roomId), 404, 'not_found');
    });

    it('stops waiting for one room when asked to, and for all when it is closed', async () => {
      const other = await owner.hub.createRoom({ memberIds: [agent.id] });
      network.goDown();
      const hurried = Promise.all(
        [claim(true), engineer.getRoom(roomId)].map((call) => refuses(call, 0, 'unreachable')),
      );
      const patient = engineer.send(other.id, to(owner));
      await waitForTries(20);
      const resume = engineer.stopWaiting(roomId);
      await hurried;
      await refuses(engineer.settle(roomId, { state: 'waiting', messageIds: [] }), 0, 'unreachable');
      network.restore();
      assert.equal((await patient).sequence, 1);

      resume();
      network.goDown();
      const closed = Promise.all(
        [claim(true), engineer.getRoom(roomId)].map((call) => refuses(call, 0, 'closed')),
      );
      await waitForTries(20);
      engineer.close();
      await closed;
    });

    it('waits out a rate limit, unless that would keep a person too long', async () => {
      const limited = (seconds: string) => ({ status: 429, headers: { 'retry-after': seconds } });
      network.failNext(SEND, limited('0'), limited(new Date(0).toUTCString()), 'cut-before', limited('0'));
      await person.send(roomId, to(agent));
      network.failNext(SEND, limited('3600'), limited('3600'));
      await refuses(person.send(roomId, to(agent)), 429, 'too_many_requests');
      assert.deepEqual(person.link, { state: 'online' });

      const sending = refuses(engineer.send(roomId, to(owner)), 429, 'too_many_requests');
      await network.nextRequest(SEND);
      engineer.stopWaiting();
      await sending;
      assert.equal((await stored()).length, 1);
    });

    it('gives up on a hub that hangs, and gets past one replica that does', async () => {
      connect({ doubt: 20, probe: 50 });
      network.faultFor = () => 'hang';
      await refuses(person.profile(), 0, 'timeout');
      assert.equal(person.link.state, 'offline');
      const claiming = refuses(claim(true), 0, 'timeout');
      await network.nextRequest(/agent|claim/);
      engineer.stopWaiting();
      await claiming;

      network.restore();
      connect({ firstAnswer: 100 });
      network.failNext(/messages/, 'hang');
      assert.deepEqual(await engineer.listBacklog(roomId), []);
    });

    it('starts watching while the hub is away, and later reports the rooms that came and went', async () => {
      const [changes, wakes, hints] = [
        new Inbox<RoomChange>(),
        new Inbox<string>(),
        new Inbox<ControlHint>(),
      ];
      const next = (type: string, id: string) =>
        changes.take((each) => each.type === type && each.roomId === id);
      network.goDown();
      engineer.onControl(hints.add);
      await Promise.all([
        person.watch(changes.add),
        engineer.watch(wakes.add),
        engineer.reportState(roomId, 'idle'),
      ]);
      assert.equal(person.link.state, 'offline');
      network.restore();
      await next('joined', roomId);
      assert.equal(await wakes.take(), roomId);
      assert.deepEqual(await hints.take(), { mode: 'play' });
      while (dialect === 'team' && (await person.getRoom(roomId)).participants[1]?.state !== 'idle')
        await next('room', roomId);

      network.goDown();
      await network.nextRequest(/profile/);
      await owner.hub.deleteRoom(roomId);
      const added = await owner.hub.createRoom({ memberIds: [agent.id] });
      network.restore();
      await Promise.all([
        next('removed', roomId),
        next('joined', added.id),
        wakes.take((id) => id === added.id),
      ]);
      const { id } = await owner.hub.send(added.id, to(agent));
      await changes.take((change) => change.type === 'message' && change.message.id === id);
    });

    it('notices a socket that is silently dead', async () => {
      connect({ heartbeat: 250, firstAnswer: 250 });
      const wakes = new Inbox<string>();
      await engineer.watch(wakes.add);
      await wakes.take();
      network.silence();
      const reconnecting = network.nextRequest(/socket/);
      await owner.hub.send(roomId, to(agent));
      await reconnecting;
      assert.equal(await wakes.take(), roomId);
    });

    it('neither loses nor doubles a message or a turn through random faults and a restart', async () => {
      const faults = fc.sample(
        fc.constantFrom<Fault | undefined>(
          'cut-before',
          'cut-after',
          'cut-after',
          { status: 503 },
          ...Array<undefined>(10),
        ),
        { seed: 7, numRuns: 500 },
      );
      let drawn = 0;
      network.faultFor = () => faults[drawn++ % faults.length];
      const numbers = Array.from({ length: 16 }, (_, index) => String(index));
      const sent = new Inbox<string>();
      const heard: string[] = [];

      const ask = async () => {
        for (const number of numbers) {
          const message = to(agent, `Question ${number}`);
          // As the person does who sees that it was not sent.
          while (!(await person.send(roomId, message).catch((error) => assert.equal(error.status, 0))));
          sent.add(number);
        }
      };
      const answer = async () => {
        while (heard.length < numbers.length) {
          await sent.take();
          for (const message of [...(await claim(true)), ...(await claim(false))]) {
            heard.push(wordsOf(message));
            const closingMessage = to(owner, wordsOf(message).replace('Question', 'Answer'));
            await engineer.settle(roomId, { state: 'done', messageIds: [message.id], closingMessage });
          }
        }
      };
      const restart = async () => {
        while (heard.length < 3) await network.nextRequest(/./);
        await f.server.close();
        await f.start();
        gate.target = f.server.url;
      };
      await Promise.all([ask(), answer(), restart()]);
      // The hub logs the requests that its closing cut short.
      f.log.items.length = 0;

      const direct = f.own(connectPerson(f.server.url, owner.key));
      const texts = (await direct.listMessages(roomId, { limit: 100 })).messages.map(wordsOf);
      const expected = (kind: string) => numbers.map((number) => `${kind} ${number}`);
      assert.deepEqual(heard, expected('Question'));
      for (const kind of ['Question', 'Answer'])
        assert.deepEqual(
          texts.filter((text) => text.startsWith(kind)),
          expected(kind),
        );
      assert.deepEqual((await direct.getRoom(roomId)).backlog, []);
    });
  });
}
