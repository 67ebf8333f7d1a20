// The real program, on the shipped configurations, beside the stand-in GitHub. Fails if any result is wrong.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { assertHandedOff, assertUntouched } from '../support/expect.js';
import { withTokens } from '../support/mcp.js';
import { credentialReport, finding, form, formPost } from '../support/posts.js';
import { Stage } from '../support/stage.js';
import { playDashboard } from './dashboard.js';
import { playFullCycle, playSilence } from './loop.js';
import { playPipeline } from './pipeline.js';
import { printDecision, printHeading, printThread } from './print.js';
import { playQuestion } from './question.js';
import { playShellAgent } from './shell.js';

async function post({ plane, router, settled }, author, discussion) {
  const thread = author.createDiscussion(plane, discussion);
  await settled();
  return { thread, decision: await router.decision({ kind: 'discussion.created', thread: `${plane.fullName}#${thread.number}` }) };
}

async function show(stage, author, discussion) {
  const { thread, decision } = await post(stage, author, discussion);
  printThread(thread);
  printDecision(decision);
  return thread;
}

async function withAgents(stage) {
  printHeading('A Markdown report from hs-cred-exposure reaches ironclaw');
  assertHandedOff(await show(stage, stage.agent, credentialReport()), { from: 'hexstrike-ai', to: 'ironclaw', severity: 'critical' });

  printHeading("The router's own comment comes back as a webhook, and changes nothing");
  const echoes = stage.router.decisions({ kind: 'discussion_comment.created' });
  echoes.forEach(printDecision);
  assert.deepEqual(echoes.map(({ outcome }) => outcome), ['echo']);

  printHeading('A stranger posts such a finding and such a report, and gets no label and no reply');
  for (const discussion of [finding(), credentialReport()]) {
    const { thread, decision } = await post(stage, stage.stranger, discussion);
    printDecision(decision);
    assertUntouched(thread);
  }
}

async function withoutAgents(stage) {
  printHeading("With no agents, anyone's form is labelled and answered (conf/forms.conf)");
  const thread = await show(stage, stage.github.as('visitor'), formPost());
  assert.notDeepEqual(labelNames(thread), []);
  assert.equal(thread.comments.length, 1);
}

const FRENCH_RULES = [{
  name: 'bogue',
  match: { senders: 'anyone', form: [{ field: 'Catégorie', is: 'Problème' }] },
  labels: ['bug 🐛', 'à trier'],
  reply: 'Merci, {{author}} ! Un mainteneur va y jeter un œil 👀',
}];

async function inFrench(stage) {
  printHeading('Posts, rules and labels can be in any language');
  stage.github.world.addLabel(stage.plane, { name: 'bug 🐛' });
  const body = form({ Catégorie: 'Problème', Détails: 'La page « café » reste vide ☕' });
  const thread = await show(stage, stage.github.as('visitor'), { title: 'Écran vide 😕', body });
  assert.deepEqual(labelNames(thread), FRENCH_RULES[0].labels);
  assert.match(thread.comments[0].body, /un œil 👀/);
}

async function play({ start = true, ...options }, act) {
  const stage = await Stage.create(options);
  try {
    if (start) await stage.router.start();
    await act(stage);
  } catch (error) {
    console.error(`\nThe router's log:\n${stage.router.lines.join('\n')}\n`);
    throw error;
  } finally {
    await stage.close();
  }
}

await play({ start: false }, playFullCycle);
await play({ start: false }, playSilence);
await play(...playPipeline);
await play(...playQuestion);
await play(withTokens(), playShellAgent);
// The agents and the router share one App here, so the author alone does not tell their posts apart.
await play({ conf: 'agents.conf', github: { slug: 'rj-agent-bot' } }, withAgents);
await play({ conf: 'forms.conf' }, withoutAgents);
await play({ settings: { rules: FRENCH_RULES } }, inFrench);
await play({ start: false }, playDashboard);
console.log('\nEvery result is as it should be.');
