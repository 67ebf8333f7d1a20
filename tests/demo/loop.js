// Two handoffs followed to their ends, by agents that are woken by push and never read GitHub.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { blockOf } from '../support/posts.js';
import { withTeam } from '../support/team.js';
import { printHeading, printStep, printThread } from './print.js';

async function fullCycle({ post, hex, iron, reaches, settled }) {
  printHeading('ironclaw finds an exposed credential, and hexstrike-ai deals with it (conf/agents.conf)');
  const thread = post({ title: '🔑 Deploy key committed to the café gateway' });
  const step = async (words, state) => {
    await reaches(thread, state);
    printStep(`${words}: ${labelNames(thread).join(', ')}`);
  };
  const offer = await hex.offered();
  await step('hexstrike-ai verifies the push that offers it', 'open');
  await settled();
  hex.acknowledge(offer);
  await step('It acknowledges', 'acknowledged');
  hex.respond(offer, 'The key is revoked, and gone from the history.');
  await step('It responds', 'resolved');
  const news = await iron.hears('handoff.responded');
  printStep(`ironclaw is told by push: "${news.body.split('\n')[0]}"`);
  assert.deepEqual([...thread.comments.map(blockOf), news].map((each) => each.handoff_id), Array(4).fill(offer.handoff_id));
  printStep(`All three blocks name the handoff ${offer.handoff_id}\n`);
  printThread(thread);
}

async function silence({ post, hex, pico, iron, reaches, settled }) {
  printHeading('Nobody answers, with a deadline of one second');
  const thread = post({ title: 'Cloud key in a build log', text: 'The nightly build prints it.' });
  await hex.offered();
  printStep('hexstrike-ai is offered it, and stays silent');
  await pico.offered();
  printStep('Its fallback picoclaw takes over, and stays silent too');
  printStep(`ironclaw is told by push: "${(await iron.hears('handoff.escalated')).reason}"\n`);
  await reaches(thread, 'escalated');
  await settled();
  assert.match(thread.comments.at(-1).body, /^@octocat /);
  printThread(thread);
}

const impatient = { acknowledge_within: '1s', attempts: 1 };

export const playFullCycle = withTeam({ conf: 'agents.conf' }, fullCycle);
export const playSilence = withTeam({ conf: 'agents.conf', hex: { ...impatient, fallback: ['picoclaw'] }, pico: impatient }, silence);
