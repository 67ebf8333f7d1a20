// The GraphQL mutations. Each finds all its records before it changes any, and has the caller act.
import { may } from './auth.js';
import { unprocessable } from './errors.js';
import { KINDS } from './kinds.js';

function ofRepository(view, repository, id, type) {
  const record = view.node(id, type);
  if (record.repository !== repository) throw unprocessable(`${type} does not belong to this repository`);
  return record.name;
}

const labelsOf = (view, repository, ids) => ids.map((id) => ofRepository(view, repository, id, 'Label'));

function relabel(view, method, labelableId, labelIds) {
  const labelable = view.node(labelableId, ...Object.keys(KINDS));
  view.actor[method](labelable, ...labelsOf(view, labelable.repository, labelIds));
  return { labelable };
}

function onDiscussion(view, id, change) {
  const discussion = view.node(id, 'Discussion');
  change(discussion);
  return { discussion };
}

function onComment(view, id, change) {
  const comment = view.node(id, 'DiscussionComment');
  change(comment);
  return { comment, discussion: comment.discussion };
}

const operations = {
  addDiscussionComment({ discussionId, body, replyToId }, view) {
    const replyTo = replyToId == null ? null : view.node(replyToId, 'DiscussionComment');
    return { comment: view.actor.comment(view.node(discussionId, 'Discussion'), body, { replyTo }) };
  },
  updateDiscussionComment: ({ commentId, body }, view) => onComment(view, commentId, (it) => view.actor.editComment(it, body)),
  deleteDiscussion: ({ id }, view) => onDiscussion(view, id, (it) => view.actor.deleteDiscussion(it)),
  deleteDiscussionComment: ({ id }, view) => onComment(view, id, (it) => view.actor.deleteComment(it)),
  markDiscussionCommentAsAnswer: ({ id }, view) => onComment(view, id, (it) => view.actor.markAnswer(it)),
  addLabelsToLabelable({ labelableId, labelIds, labels }, view) {
    if (!labelIds === !labels) throw unprocessable('Provide either labelIds or labels');
    return relabel(view, 'label', labelableId, labelIds ?? labels.map(({ labelId }) => labelId));
  },
  removeLabelsFromLabelable: ({ labelableId, labelIds }, view) => relabel(view, 'unlabel', labelableId, labelIds),
  addReaction({ subjectId, content }, view) {
    const subject = view.node(subjectId);
    subject.reacted ??= [];
    if (!subject.reacted.includes(content)) subject.reacted.push(content);
    return {};
  },
  createLabel(input, view) {
    if (!may(view.caller, 'pull_requests', 'write')) view.require('issues', 'write');
    return { label: view.actor.createLabel(view.node(input.repositoryId, 'Repository'), input) };
  },
  createDiscussion({ repositoryId, categoryId, title, body }, view) {
    view.require('discussions', 'write');
    const repository = view.node(repositoryId, 'Repository');
    const category = ofRepository(view, repository, categoryId, 'DiscussionCategory');
    return { discussion: view.actor.createDiscussion(repository, { title, body, category }) };
  },
  updateDiscussion: ({ discussionId, title, body, categoryId }, view) => onDiscussion(view, discussionId, (it) => {
    const category = categoryId == null ? null : ofRepository(view, it.repository, categoryId, 'DiscussionCategory');
    view.actor.editDiscussion(it, { title: title ?? undefined, body: body ?? undefined });
    if (category) view.actor.move(it, category);
  }),
  closeDiscussion: ({ discussionId, reason }, view) => (
    onDiscussion(view, discussionId, (it) => view.actor.close(it, reason?.toLowerCase()))
  ),
  addComment({ subjectId, body }, view) {
    const subject = view.node(subjectId, 'Issue', 'PullRequest');
    return { subject, commentEdge: { node: view.actor.comment(subject, body) } };
  },
  updateIssueComment: ({ id, body }, view) => ({ issueComment: view.actor.editComment(view.node(id, 'IssueComment'), body) }),
  deleteIssueComment({ id }, view) {
    view.actor.deleteComment(view.node(id, 'IssueComment'));
    return {};
  },
  createIssue({ repositoryId, title, body, labelIds }, view) {
    view.require('issues', 'write');
    const repository = view.node(repositoryId, 'Repository');
    return { issue: view.actor.createIssue(repository, { title, body, labels: labelsOf(view, repository, labelIds ?? []) }) };
  },
  updateIssue({ id, title, body, labelIds, state }, view) {
    const issue = view.node(id, 'Issue');
    const labels = labelIds && labelsOf(view, issue.repository, labelIds);
    view.actor.edit(issue, { title: title ?? undefined, body: body ?? undefined });
    if (labels) {
      view.actor.unlabel(issue, ...issue.labels.map(({ name }) => name).filter((name) => !labels.includes(name)));
      view.actor.label(issue, ...labels);
    }
    if (state) view.actor[state === 'OPEN' ? 'reopen' : 'close'](issue);
    return { issue };
  },
  closeIssue: ({ issueId, stateReason }, view) => ({ issue: view.actor.close(view.node(issueId, 'Issue'), stateReason?.toLowerCase()) }),
  reopenIssue: ({ issueId }, view) => ({ issue: view.actor.reopen(view.node(issueId, 'Issue')) }),
  reopenDiscussion: ({ discussionId }, view) => onDiscussion(view, discussionId, (it) => view.actor.reopen(it)),
  reopenPullRequest: ({ pullRequestId }, view) => ({ pullRequest: view.actor.reopen(view.node(pullRequestId, 'PullRequest')) }),
  lockLockable({ lockableId }, view) {
    const thread = view.node(lockableId, ...Object.keys(KINDS));
    return { lockedRecord: thread.locked ? thread : view.actor.lock(thread) };
  },
  closePullRequest: ({ pullRequestId }, view) => ({ pullRequest: view.actor.close(view.node(pullRequestId, 'PullRequest')) }),
};

const resolver = (name, operation) => (_, { input }, view) => {
  const failure = view.refuse(name);
  if (failure) throw failure;
  view.writes = true;
  return { ...operation(input, view), clientMutationId: input.clientMutationId ?? null };
};

export const mutations = Object.fromEntries(
  Object.entries(operations).map(([name, operation]) => [name, resolver(name, operation)]),
);
