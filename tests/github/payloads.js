// Webhook payloads at their real size: those of discussions, and what wraps those of every event.
import { issueEvents } from './issue-payloads.js';
import { timestamp } from './json.js';
import { accountPayload, labelPayload, organizationPayload, postPayload, published, repositoryPayload, sample } from './payload-parts.js';
import { repliesTo, urlOf } from './world.js';

export { accountPayload };

/** Every published example of the two discussion events, as {event, payload}. */
export const examples = ['discussion', 'discussion_comment'].flatMap(published);

function categoryPayload(category) {
  const { id, nodeId, repository, name, slug, answerable } = category;
  return {
    ...sample.discussion.category,
    id, node_id: nodeId, repository_id: repository.id, name, slug, is_answerable: answerable,
  };
}

function discussionPayload(discussion) {
  const { repository, answer, locked } = discussion;
  return {
    repository_url: repositoryPayload(repository).url,
    category: categoryPayload(discussion.category),
    answer_html_url: answer && urlOf(answer),
    answer_chosen_at: timestamp(discussion.answeredAt),
    answer_chosen_by: accountPayload(discussion.answeredBy),
    ...postPayload(discussion), number: discussion.number, title: discussion.title,
    labels: discussion.labels.map(labelPayload),
    state: discussion.closedAt ? 'closed' : locked ? 'locked' : 'open',
    state_reason: discussion.stateReason, locked, comments: discussion.comments.length,
    active_lock_reason: null, reactions: sample.comment.reactions,
  };
}

function commentPayload(comment) {
  const { discussion } = comment;
  return {
    ...postPayload(comment), parent_id: comment.parent?.id ?? null, child_comment_count: repliesTo(comment).length,
    repository_url: discussion.repository.fullName, discussion_id: discussion.id, reactions: sample.comment.reactions,
  };
}

function changesPayload({ changes, oldCategory, moved }) {
  if (oldCategory) return { category: { from: categoryPayload(oldCategory) } };
  if (moved) return { new_discussion: discussionPayload(moved), new_repository: repositoryPayload(moved.repository) };
  return changes;
}

function discussionEvent(change) {
  const { comment, answer, oldAnswer } = change;
  return {
    comment: comment && commentPayload(comment),
    discussion: discussionPayload(change.discussion),
    answer: answer && commentPayload(answer),
    old_answer: oldAnswer && commentPayload(oldAnswer),
    changes: changesPayload(change),
  };
}

const EVENTS = { discussion: discussionEvent, discussion_comment: discussionEvent, ...issueEvents };

/** The payload for one of the world's changes. Only an App's hook is told the installation. */
export function changePayload(change, { forApp }) {
  const { action, changes, label, assignee, repository } = change;
  return {
    action,
    changes,
    ...EVENTS[change.event](change),
    label: label && labelPayload(label),
    assignee: assignee && accountPayload(assignee),
    repository: repositoryPayload(repository),
    organization: organizationPayload(repository.owner),
    sender: accountPayload(change.sender),
    installation: forApp ? { id: repository.installation.id, node_id: repository.installation.nodeId } : undefined,
  };
}
