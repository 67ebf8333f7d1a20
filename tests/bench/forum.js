// One repository in which every discussion holds the same sort of post. Discussions differ only in a serial number, which
// stands for their id, their number and their finding's fingerprint. Records and payloads are those of the tests' stand-in.
import { Actor } from '../github/actor.js';
import { Contributor } from '../github/contributor.js';
import { seededRandom } from '../github/faults.js';
import { changePayload } from '../github/payloads.js';
import { World } from '../github/world.js';
import { AGENT_LOGIN, finding } from '../support/posts.js';
import { ROUTER } from '../support/replies.js';

export const FIRST_SERIAL = 700_000_000;
const LABELS = ['agent:ironclaw', 'handoff:hexstrike-ai', 'severity:high', 'state:open', 'state:acknowledged', 'state:resolved', 'state:escalated'];
const NODE_PREFIX = 'D_kw';
const VOCABULARY = 2000;

/** Lines of made-up words, with a little Markdown. One line, repeated, would compress to nothing in a store. */
function prose(length) {
  const random = seededRandom(1);
  const pick = (items) => items[Math.floor(random() ** 2 * items.length)];
  const vocabulary = Array.from({ length: VOCABULARY }, () => (
    Array.from({ length: 2 + Math.floor(random() * 7) }, () => pick('etaoinshrdlucmfwypvbgk')).join('')
  ));
  const words = (count) => Array.from({ length: count }, () => pick(vocabulary)).join(' ');
  let text = '';
  while (text.length < length) text += `The ${words(2)} \`${words(1)}/${words(1)}\` ${words(3)} **${words(1)}**, ${words(4)}.\n`;
  return text;
}

/** With `findings`, the post is a report of that many. */
function postOf({ kilobytes = 1, findings }) {
  const fields = { title: `Exposed key ${FIRST_SERIAL}`, text: prose(kilobytes * 1000) };
  if (!findings) return finding({ ...fields, finding_fingerprint: `key-${FIRST_SERIAL}` });
  const list = Array.from({ length: findings }, (_, index) => `- **[high]** Key ${index} of ${FIRST_SERIAL}`);
  return finding({ ...fields, text: `${fields.text}\n### Findings\n${list.join('\n')}`, message_type: 'report' });
}

export const serialOf = (nodeId) => Number(nodeId.slice(NODE_PREFIX.length));

export class Forum {
  world = new World();
  repository = this.world.addRepository('acme/plane', { labels: LABELS });
  /** The account under which a contender writes. */
  app = new Actor(this.world, ROUTER);
  #model;

  /** `shape` is {kilobytes, findings}. */
  constructor(shape) {
    // A post that is over a minute old might be a replay, and would be searched for first.
    this.world.clockSkew = 3_600_000;
    this.#model = new Actor(this.world, AGENT_LOGIN).createDiscussion(this.repository, postOf(shape));
  }

  /** A new record of that discussion, as it was posted. */
  discussion(serial) {
    const [title, body] = [this.#model.title, this.#model.body].map((text) => text.replaceAll(FIRST_SERIAL, serial));
    return { ...this.#model, id: serial, number: serial, nodeId: NODE_PREFIX + serial, title, body, labels: [], comments: [] };
  }

  /** The webhook {event, json} that announces it. */
  creation(serial) {
    const { repository } = this;
    return webhookOf({ event: 'discussion', action: 'created', sender: this.#model.author, repository, discussion: this.discussion(serial) });
  }

  /** The webhook of a comment with that serial number, which holds the post. All are in one short thread. */
  comment(serial) {
    const discussion = { ...this.discussion(FIRST_SERIAL - 1), body: 'Findings go here.' };
    const { author, body } = this.discussion(serial);
    const comment = Object.assign(new Actor(this.world, AGENT_LOGIN).comment(discussion, body), { id: serial, nodeId: `DC_kw${serial}` });
    return webhookOf({ event: 'discussion_comment', action: 'created', sender: author, repository: this.repository, discussion, comment });
  }

  /** The webhook of a finished check, on a commit that is no pull request's head. */
  check(serial) {
    const actions = new Contributor(this.world, 'github-actions[bot]');
    const { oid } = actions.push(this.repository, 'main');
    const [, { event, json }] = this.webhooksOf(() => actions.check(this.repository, oid, 'build', 'success'));
    return { event, json: json.replaceAll(oid, `${serial}`.padStart(oid.length, 'a')) };
  }

  /** Runs `change()`, and returns the webhooks that are due for it. */
  webhooksOf(change) {
    const webhooks = [];
    const collect = (each) => webhooks.push(webhookOf(each));
    this.world.on('change', collect);
    change();
    this.world.off('change', collect);
    return webhooks;
  }
}

const webhookOf = (change) => ({ event: change.event, json: JSON.stringify(changePayload(change, { forApp: true })) });
