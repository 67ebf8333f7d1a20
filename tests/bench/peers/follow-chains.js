// conf/pipeline.conf's usual chain in Probot, kept in memory: an issue, its pull request, checks, a review and the merge.
import { expectEcho, idsOf, marked, push } from './hand-off.js';

const SETTLE_MS = 200;
const REQUIRED = ['build', 'test'];
const GUARDED = /^(schema|\.github)\//;
const OFFER = `mutation($id: ID!, $add: [ID!]!, $body: String!) {
  addLabelsToLabelable(input: { labelableId: $id, labelIds: $add }) { clientMutationId }
  addComment(input: { subjectId: $id, body: $body }) { commentEdge { node { id } } } }`;
const RESOLVE = `mutation($id: ID!, $add: [ID!]!, $remove: [ID!]!) {
  removeLabelsFromLabelable(input: { labelableId: $id, labelIds: $remove }) { clientMutationId }
  addLabelsToLabelable(input: { labelableId: $id, labelIds: $add }) { clientMutationId } }`;
const LOOK_UP = `query($owner: String!, $repo: String!, $number: Int!) { repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
  files(first: 100) { nodes { path } }
  statusCheckRollup { contexts(first: 100) { nodes { ... on CheckRun { name conclusion } } } } } } }`;

/** Issues that have been handed off, by number; and {pull, issue, timer}, by the pull request's head. */
const issues = new Map();
const heads = new Map();

async function labelIds(context, names) {
  const ids = await idsOf(context);
  return names.map((name) => ids.get(name));
}

async function offer(context, thread, to) {
  const meta = { from: 'planner', to, message_type: 'handoff', priority: 'medium' };
  const write = async () => context.octokit.graphql(OFFER, {
    id: thread.node_id,
    add: await labelIds(context, ['agent:planner', `handoff:${to}`, 'severity:medium', 'state:open']),
    body: marked(thread.node_id, `Handed to **${to}**.\n\n- ${thread.title}\n\n<!-- rj-meta\n${JSON.stringify(meta, null, 2)}\n-->`),
  });
  await Promise.all([push(context.id, 'handoff.offered', thread, meta), write()]);
}

async function resolve(context, thread, agent) {
  await context.octokit.graphql(RESOLVE, {
    id: thread.node_id, add: await labelIds(context, ['state:resolved']), remove: await labelIds(context, [`handoff:${agent}`, 'state:open']),
  });
}

async function readChecks(context, head) {
  const { repository: { pullRequest } } = await context.octokit.graphql(LOOK_UP, context.repo({ number: head.pull.number }));
  const passed = pullRequest.statusCheckRollup.contexts.nodes.filter(({ conclusion }) => conclusion === 'SUCCESS').map(({ name }) => name);
  if (head.isOffered || !REQUIRED.every((name) => passed.includes(name)) || pullRequest.files.nodes.some(({ path }) => GUARDED.test(path))) return;
  head.isOffered = true;
  await offer(context, head.pull, 'reviewer');
}

export function followChains(events) {
  events.on('issues.labeled', async (context) => {
    const { issue, label, sender } = context.payload;
    if (label.name !== 'codex-work' || sender.login !== 'planner[bot]' || issues.has(issue.number)) return;
    issues.set(issue.number, issue);
    await offer(context, issue, 'implementer');
  });
  events.on('pull_request.opened', async (context) => {
    const pull = context.payload.pull_request;
    const issue = issues.get(Number(/\bfixes #(\d+)/i.exec(pull.body)?.[1]));
    if (!issue) return;
    heads.set(pull.head.sha, { pull, issue });
    await Promise.all([push(context.id, 'handoff.responded', issue, { to: 'planner' }), resolve(context, issue, 'implementer')]);
  });
  events.on(['check_run', 'check_suite', 'workflow_run', 'status'], (context) => {
    const head = heads.get(context.payload.sha ?? context.payload[context.name].head_sha);
    if (!head) return;
    clearTimeout(head.timer);
    head.timer = setTimeout(readChecks, SETTLE_MS, context, head);
  });
  events.on('pull_request_review.submitted', async (context) => {
    const { pull_request: pull, review } = context.payload;
    if (heads.has(pull.head.sha) && review.user.login === 'reviewer[bot]') await resolve(context, pull, 'reviewer');
  });
  events.on('pull_request.closed', async ({ id, payload: { pull_request: pull } }) => {
    const { issue } = heads.get(pull.head.sha) ?? {};
    if (!issue || !pull.merged) return;
    heads.delete(pull.head.sha);
    issues.delete(issue.number);
    await push(id, 'chain.ended', issue, { to: 'planner' });
  });
  events.on('issue_comment.created', expectEcho);
}
