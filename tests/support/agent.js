// A sample agent on loopback. It checks each push with the reference verifier, and answers in the stand-in GitHub.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { block } from './posts.js';

export const newPushSecret = () => `whsec_${randomBytes(24).toString('base64')}`;

export class SampleAgent {
  secret = newPushSecret();
  /** Every request, oldest first: {time, method, path, headers, body}. */
  requests = [];
  /** The verified notices that it took, each once. */
  notices = [];
  /** Why pushes did not verify, or could not be acted on. */
  faults = [];
  /** `(request) => {status, headers, body}` refuses a request, and nothing takes it. A promise makes the agent slow. */
  gate = () => undefined;
  /** `(offer, agent)` is called for each new offer. By default the agent stays silent. */
  onOffer = () => {};
  /** `(notice)` is called for each new notice of any type. */
  onNotice = () => {};
  /** Who it is on GitHub, if not the account that agents share. */
  account;
  #stage;
  #server = createServer((incoming, outgoing) => this.#serve(incoming, outgoing).catch((error) => {
    this.faults.push(error.message);
    outgoing.writeHead(400).end();
  }));

  static async start(stage, name) {
    const agent = new SampleAgent(stage, name);
    await once(agent.#server.listen(0, '127.0.0.1'), 'listening');
    agent.origin = `http://127.0.0.1:${agent.#server.address().port}`;
    return agent;
  }

  constructor(stage, name) {
    this.#stage = stage;
    this.name = name;
  }

  /** The `data` of its notices of one type. */
  told(type) {
    return this.notices.filter((notice) => notice.type === type).map(({ data }) => data);
  }

  get offers() {
    return this.told('handoff.offered');
  }

  /** Waits for the `count`th notice of a type, and resolves to its `data`. */
  hears(type, count = 1) {
    return this.#stage.router.waitFor(() => this.told(type)[count - 1], `${type} number ${count} at ${this.name}`);
  }

  offered(count) {
    return this.hears('handoff.offered', count);
  }

  acknowledge(offer) {
    return this.#say(offer, `On it.\n\n${block({ from: this.name, message_type: 'acknowledge', handoff_id: offer.handoff_id })}`);
  }

  /** Answers with the offer's ready block, or, given `fields`, with one of its own. */
  respond(offer, words = 'Done.', fields) {
    const own = fields && block({ from: this.name, message_type: 'response', handoff_id: offer.handoff_id, ...fields });
    return this.#say(offer, `${words}\n\n${own ?? offer.respond_with}`);
  }

  async stop() {
    if (!this.#server.listening) return;
    this.#server.close();
    this.#server.closeAllConnections();
    await once(this.#server, 'close');
  }

  #say({ repository, number }, body) {
    const { discussions, issues, pullRequests } = this.#stage.github.world.repository(repository);
    const thread = [discussions, issues, pullRequests].map((threads) => threads.find((each) => each.number === number)).find(Boolean);
    return (this.account ?? this.#stage.agent).comment(thread, body);
  }

  async #serve(incoming, outgoing) {
    const { method, url: path, headers } = incoming;
    const body = await text(incoming).catch(() => null);
    if (body === null) return;
    const request = { time: Date.now(), method, path, headers, body };
    const notice = path === '/push' && new Webhook(this.secret).verify(body, headers);
    this.requests.push(request);
    const refusal = await this.gate(request);
    if (notice && !refusal) this.#take(notice, headers['webhook-id']);
    outgoing.writeHead(refusal?.status ?? 204, refusal?.headers).end(refusal?.body);
  }

  #take(notice, id) {
    if (notice.id !== id) throw new Error(`webhook-id is ${id}, but the notice is ${notice.id}`);
    if (this.notices.some((known) => known.id === id)) return;
    this.notices.push(notice);
    this.onNotice(notice);
    if (notice.type === 'handoff.offered') this.onOffer(notice.data, this);
  }
}
