// Webhook payloads at their real size. The URLs and counters that fill most of one come from the
// published examples, so that a receiver has as much to skip as it does in production.
import { createRequire } from 'node:module';
import { timestamp } from './json.js';
import { associationOf, repliesTo, urlOfComment, urlOfDiscussion } from './world.js';

/** Every published example of the two discussion events, as {event, payload}. */
export const examples = createRequire(import.meta.url)('@octokit/webhooks-examples')
  .filter(({ name }) => name === 'discussion' || name === 'discussion_comment')
  .flatMap(({ name, examples: payloads }) => payloads.map((payload) => ({ event: name, payload })));

const sample = examples.find(({ payload }) => payload.comment && payload.installation).payload;
const renamed = (object, from, to) => JSON.parse(JSON.stringify(object).replaceAll(from, to));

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

const repositoryPayload = cached(({ id, nodeId, name, fullName, owner, url, isPrivate }) => ({
  ...renamed(sample.repository, sample.repository.full_name, fullName),
  id, node_id: nodeId, name, owner: accountPayload(owner), html_url: url, has_discussions: true, private: isPrivate,
}), ({ fullName, isPrivate }) => `${fullName} ${isPrivate}`);

const times = (record) => ({ created_at: timestamp(record.createdAt), updated_at: timestamp(record.updatedAt) });

function categoryPayload(category) {
  const { id, nodeId, repository, name, slug, answerable } = category;
  return {
    ...sample.discussion.category,
    id, node_id: nodeId, repository_id: repository.id, name, slug, is_answerable: answerable,
  };
}

function labelPayload({ id, nodeId, repository, name, color, description }) {
  const url = `${repositoryPayload(repository).url}/labels/${encodeURIComponent(name)}`;
  return { id, node_id: nodeId, url, name, color, default: false, description };
}

function discussionPayload(discussion) {
  const { repository, answer, author, locked } = discussion;
  return {
    repository_url: repositoryPayload(repository).url,
    category: categoryPayload(discussion.category),
    answer_html_url: answer && urlOfComment(answer),
    answer_chosen_at: timestamp(discussion.answeredAt),
    answer_chosen_by: accountPayload(discussion.answeredBy),
    html_url: urlOfDiscussion(discussion),
    id: discussion.id, node_id: discussion.nodeId, number: discussion.number, title: discussion.title,
    user: accountPayload(author),
    labels: discussion.labels.map(labelPayload),
    state: discussion.closedAt ? 'closed' : locked ? 'locked' : 'open',
    state_reason: discussion.stateReason, locked, comments: discussion.comments.length, ...times(discussion),
    author_association: associationOf(repository, author), active_lock_reason: null,
    body: discussion.body, reactions: sample.comment.reactions,
  };
}

function commentPayload(comment) {
  const { discussion, author } = comment;
  return {
    id: comment.id, node_id: comment.nodeId, html_url: urlOfComment(comment),
    parent_id: comment.parent?.id ?? null, child_comment_count: repliesTo(comment).length,
    repository_url: discussion.repository.fullName, discussion_id: discussion.id,
    author_association: associationOf(discussion.repository, author), user: accountPayload(author),
    ...times(comment), body: comment.body, reactions: sample.comment.reactions,
  };
}

function changesPayload({ changes, oldCategory, moved }) {
  if (oldCategory) return { category: { from: categoryPayload(oldCategory) } };
  if (moved) return { new_discussion: discussionPayload(moved), new_repository: repositoryPayload(moved.repository) };
  return changes;
}

/** The payload for one of the world's changes. Only an App's hook is told the installation. */
export function changePayload(change, { forApp }) {
  const { action, comment, label, answer, oldAnswer, repository } = change;
  return {
    action,
    comment: comment && commentPayload(comment),
    discussion: discussionPayload(change.discussion),
    label: label && labelPayload(label),
    answer: answer && commentPayload(answer),
    old_answer: oldAnswer && commentPayload(oldAnswer),
    changes: changesPayload(change),
    repository: repositoryPayload(repository),
    organization: accountPayload(repository.owner),
    sender: accountPayload(change.sender),
    installation: forApp ? { id: repository.installation.id, node_id: repository.installation.nodeId } : undefined,
  };
}
