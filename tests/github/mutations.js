// The GraphQL mutations. Each finds all its records before it changes any, and has the caller act.
import { unprocessable } from './errors.js';

function ofRepository(view, repository, id, type) {
  const record = view.node(id, type);
  if (record.repository !== repository) throw unprocessable(`${type} does not belong to this repository`);
  return record.name;
}

function relabel(view, method, labelableId, labelIds) {
  const labelable = view.node(labelableId, 'Discussion');
  view.actor[method](labelable, ...labelIds.map((id) => ofRepository(view, labelable.repository, id, 'Label')));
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
  createLabel: (input, view) => ({ label: view.actor.createLabel(view.node(input.repositoryId, 'Repository'), input) }),
  createDiscussion({ repositoryId, categoryId, title, body }, view) {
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
};

const resolver = (name, operation) => (_, { input }, view) => {
  const failure = view.refuse(name);
  if (failure) throw failure;
  view.writes = true;
  view.require(name === 'createLabel' ? 'issues' : 'discussions', 'write');
  return { ...operation(input, view), clientMutationId: input.clientMutationId ?? null };
};

export const mutations = Object.fromEntries(
  Object.entries(operations).map(([name, operation]) => [name, resolver(name, operation)]),
);
