// What the router's names for events, effects and notices mean, in plain words.

/** What an event is about, by the first half of its name. @type {Record<string, string | undefined>} */
const SUBJECTS = {
  discussion: 'the discussion',
  issues: 'the issue',
  pull_request: 'the pull request',
  discussion_comment: 'a comment',
  issue_comment: 'a comment',
  pull_request_review: 'a review',
  pull_request_review_comment: 'a comment on the changes',
};

/** What was done to it, by the second half. @type {Record<string, string | undefined>} */
const VERBS = {
  created: 'opened',
  opened: 'opened',
  edited: 'edited',
  deleted: 'deleted',
  closed: 'closed',
  reopened: 'reopened',
  merged: 'merged',
  locked: 'locked',
  unlocked: 'unlocked',
  pinned: 'pinned',
  unpinned: 'unpinned',
  transferred: 'transferred',
  dismissed: 'dismissed',
  labeled: 'labelled',
  unlabeled: 'took a label off',
  assigned: 'assigned',
  unassigned: 'took an assignee off',
  milestoned: 'set the milestone of',
  demilestoned: 'took the milestone off',
  typed: 'set the type of',
  untyped: 'took the type off',
  answered: 'marked an answer to',
  unanswered: 'unmarked the answer to',
  category_changed: 'changed the category of',
  base_changed: 'changed the base branch of',
  review_requested: 'asked for a review of',
  review_request_removed: 'no longer asked for a review of',
  auto_merge_enabled: 'turned auto-merge on for',
  auto_merge_disabled: 'turned auto-merge off for',
  looked_up: 'looked up',
  idle: 'found no recent activity in',
};

/** The events that a verb and a subject do not describe. @type {Record<string, string | undefined>} */
const DEEDS = {
  'discussion_comment.created': 'commented',
  'issue_comment.created': 'commented',
  'pull_request.synchronize': 'pushed',
  'pull_request.ready_for_review': 'marked the pull request as ready',
  'pull_request.converted_to_draft': 'made the pull request a draft',
  'pull_request.enqueued': 'put the pull request in the merge queue',
  'pull_request.dequeued': 'took the pull request out of the merge queue',
  'pull_request_review.submitted': 'reviewed',
  'pull_request_review_comment.created': 'commented on the changes',
  'checks.passed': 'found that the checks passed',
  'checks.failed': 'found that the checks failed',
  'chain.pull_request': 'heard from a pull request',
  'chain.stalled': 'checked for a stall',
  'idle.lapsed': 'took back an unsent close or lock',
  'handoff.deadline': 'reached a deadline',
  'handoff.room': 'found room for a queued handoff',
  'handoff.leader_ended': 'found that the handoff which this one joined has ended',
  'handoff.agent_changed': 'found that an agent’s settings have changed',
  'handoff.offer': 'offered the handoff again',
  'handoff.reassign': 'reassigned the handoff',
  'handoff.resolve': 'resolved the handoff',
  'handoff.cancel': 'cancelled the handoff',
  'handoff.progress': 'reported progress',
  'handoff.unclear': 'could not tell how a handoff ended',
  'effect.result_lost': 'lost the result of something that it sent',
};

/** @type {Record<string, string | undefined>} */
const EFFECTS = {
  labels: 'labels',
  move: 'move',
  edit: 'edit',
  answer: 'mark answer',
  close: 'close',
  reopen: 'reopen',
  lock: 'lock',
  react: 'reaction',
  comment: 'comment',
  edit_comment: 'edit comment',
  delete_comment: 'delete comment',
  discard: 'discard copy',
  create: 'new thread',
  look_up: 'look-up',
  dispatch: 'dispatch',
  push: 'push',
  trigger: 'trigger',
  inbox: 'inbox',
  chat: 'chat',
};

/**
 * What its sender did, as in "closed the issue". An action that GitHub adds later keeps its name.
 * @param {string} kind
 */
export function eventWords(kind) {
  const [subject, verb] = kind.split('.');
  return DEEDS[kind] ?? (VERBS[verb] && SUBJECTS[subject] ? `${VERBS[verb]} ${SUBJECTS[subject]}` : kind);
}

/** @param {string} kind */
export const effectWords = (kind) => EFFECTS[kind] ?? kind;

export const effectKinds = Object.keys(EFFECTS);

/** @param {string} type of a notice, which reads well without its dot: "handoff offered" */
export const noticeWords = (type) => type.replace(/[._]/g, ' ');
