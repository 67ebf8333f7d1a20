// The conversations of a run: a finding, its offer to a sample agent, and as much of an answer as the script says.
import { setTimeout as delay } from 'node:timers/promises';
import { finding } from '../support/posts.js';

const SEVERITIES = ['critical', 'high', 'medium', 'low'];
const LONGEST_THOUGHT = 300;
const SCRIPTS = [
  { steps: ['acknowledge', 'respond'], state: 'resolved' },
  { steps: ['acknowledge', 'respond'], state: 'resolved' },
  { steps: ['respond'], state: 'resolved' },
  { steps: ['acknowledge'], state: 'acknowledged' },
  { steps: [], state: 'open' },
  { steps: ['acknowledge', 'close'], state: 'cancelled' },
  { steps: ['acknowledge', 'transfer'], state: 'cancelled' },
];

export class Conversations {
  /** Each is {name, thread, from, to, severity, steps, pauses, state, offers}. */
  all = [];
  /** How many have had no offer yet, and how many agents are still at work. */
  unoffered = 0;
  answering = 0;
  #byFingerprint = new Map();
  #options;

  /** Options: `stage`; `repositories`; `agents`, the sample agents; `random`. */
  constructor(options) {
    this.#options = options;
    for (const agent of options.agents) agent.onOffer = (offer) => this.#answer(offer, agent);
  }

  begin() {
    const { stage, repositories, agents, random } = this.#options;
    const pick = (list) => list[Math.floor(random() * list.length)];
    const from = pick(agents);
    const to = pick(agents.filter((agent) => agent !== from));
    const [severity, script, serial] = [pick(SEVERITIES), pick(SCRIPTS), this.all.length + 1];
    const thread = stage.agent.createDiscussion(pick(repositories), finding({
      title: `Finding ${serial}`, from: from.name, to: to.name, priority: severity, finding_fingerprint: `finding-${serial}`,
    }));
    const name = `${thread.repository.fullName}#${thread.number}`;
    const pauses = script.steps.map(() => random() * LONGEST_THOUGHT);
    this.all.push({ name, thread, from, to, severity, ...script, pauses, offers: [] });
    this.#byFingerprint.set(`finding-${serial}`, this.all.at(-1));
    this.unoffered++;
  }

  async #answer(offer, agent) {
    const { offers, steps, pauses, thread } = this.#byFingerprint.get(offer.findings[0].fingerprint);
    const { maintainer, github } = this.#options.stage;
    if (offers.push({ agent, id: offer.handoff_id }) > 1) return;
    this.unoffered--;
    this.answering++;
    for (const [index, step] of steps.entries()) {
      await delay(pauses[index]);
      if (step === 'close') maintainer.close(thread);
      else if (step === 'transfer') maintainer.transfer(thread, github.world.repository('elsewhere/attic') ?? github.addRepository('elsewhere/attic'));
      else agent[step](offer);
    }
    this.answering--;
  }
}
