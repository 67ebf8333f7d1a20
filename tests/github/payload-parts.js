// The parts that payloads of all events share. The URLs and counters that fill most of a payload come from
// the published examples, so that a receiver has as much to skip as it does in production.
import { createRequire } from 'node:module';
import { timestamp } from './json.js';
import { threadOf } from './kinds.js';
import { associationOf, urlOf } from './world.js';

const EXAMPLES = createRequire(import.meta.url)('@octokit/webhooks-examples');

/** Every published example of an event, as {event, payload}. */
export const published = (event) => EXAMPLES.find(({ name }) => name === event).examples.map((payload) => ({ event, payload }));

export const sample = published('discussion_comment').find(({ payload }) => payload.installation).payload;
export const renamed = (object, from, to) => JSON.parse(JSON.stringify(object).replaceAll(from, to));

function cached(make, versionOf = () => null) {
  const made = new WeakMap();
  return (record) => {
    if (!record) return null;
    if (made.get(record)?.version !== versionOf(record)) made.set(record, { version: versionOf(record), payload: make(record) });
    return made.get(record).payload;
  };
}

export const accountPayload = cached(({ login, id, nodeId, type }) => ({
  ...renamed(sample.sender, sample.sender.login, encodeURIComponent(login)), login, id, node_id: nodeId, type,
}));

const { organization } = published('workflow_run')[0].payload;

export const organizationPayload = cached(({ login, id, nodeId }) => ({
  ...renamed(organization, organization.login, encodeURIComponent(login)), login, id, node_id: nodeId,
}));

export const repositoryPayload = cached((repository) => {
  const { id, nodeId, name, fullName, owner, url, isPrivate, hasDiscussions, hasIssues, defaultBranch } = repository;
  return {
    ...renamed(sample.repository, sample.repository.full_name, fullName),
    id, node_id: nodeId, name, owner: accountPayload(owner), html_url: url, private: isPrivate,
    has_discussions: hasDiscussions, has_issues: hasIssues, default_branch: defaultBranch,
  };
}, ({ fullName, isPrivate, hasDiscussions, hasIssues, defaultBranch }) => [fullName, isPrivate, hasDiscussions, hasIssues, defaultBranch].join());

export const times = (record) => ({ created_at: timestamp(record.createdAt), updated_at: timestamp(record.updatedAt) });

export function labelPayload({ id, nodeId, repository, name, color, description }) {
  const url = `${repositoryPayload(repository).url}/labels/${encodeURIComponent(name)}`;
  return { id, node_id: nodeId, url, name, color, default: false, description };
}

/** What every thread, comment and review has. */
export const postPayload = (post) => ({
  id: post.id, node_id: post.nodeId, html_url: urlOf(post), user: accountPayload(post.author), ...times(post),
  author_association: associationOf(threadOf(post).repository, post.author), body: post.body,
});
