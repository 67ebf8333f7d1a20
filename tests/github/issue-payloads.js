// The payloads of issues, pull requests, reviews and checks.
import { timestamp } from './json.js';
import { accountPayload, labelPayload, postPayload, published, renamed, repositoryPayload, times } from './payload-parts.js';
import { openPullRequests, urlOf, urlOfRun } from './world.js';

const apiUrl = (repository, path) => `${repositoryPayload(repository).url}/${path}`;

/** The part `key` of the event's first published example, with its URLs moved to this repository and number. */
function sample(event, key, { repository, number }) {
  const [{ payload }] = published(event);
  const part = JSON.stringify(payload[key]).replace(/\/(issues|pulls?)\/\d+(?=["/.#])/g, `/$1/${number}`);
  return renamed(JSON.parse(part), payload.repository.full_name, repository.fullName);
}

const milestonePayload = (thread) => (
  thread.milestone ? { ...sample('issues', 'issue', thread).milestone, title: thread.milestone } : null
);

function threadPayload(thread) {
  const assignees = thread.assignees.map(accountPayload);
  return {
    ...postPayload(thread), number: thread.number, title: thread.title, labels: thread.labels.map(labelPayload),
    state: thread.closed ? 'closed' : 'open', closed_at: timestamp(thread.closedAt), locked: thread.locked, active_lock_reason: null,
    assignee: assignees[0] ?? null, assignees, milestone: milestonePayload(thread),
  };
}

const REACTIONS = { 'total_count': 0, '+1': 0, '-1': 0, 'laugh': 0, 'hooray': 0, 'confused': 0, 'heart': 0, 'rocket': 0, 'eyes': 0 };
const withReactions = (part) => ({ ...part, reactions: { url: `${part.url}/reactions`, ...REACTIONS }, performed_via_github_app: null });

/** A pull request, seen as an issue, has another id but its own node id. */
function issuePayload(thread) {
  const url = urlOf(thread);
  return {
    ...withReactions(sample('issues', 'issue', thread)), ...threadPayload(thread),
    comments: thread.comments.length, state_reason: thread.stateReason,
    ...(thread.type === 'PullRequest' && {
      id: thread.issue.id, draft: thread.draft,
      pull_request: {
        url: apiUrl(thread.repository, `pulls/${thread.number}`), html_url: url, diff_url: `${url}.diff`, patch_url: `${url}.patch`,
        merged_at: timestamp(thread.mergedAt),
      },
    }),
  };
}

const branchPayload = (repository, ref, { oid }) => ({
  label: `${repository.owner.login}:${ref}`, ref, sha: oid,
  ...(repository.deleted ? { user: null, repo: null } : { user: accountPayload(repository.owner), repo: repositoryPayload(repository) }),
});

/** What review events say of a pull request. */
const shortPullPayload = (pull) => ({
  ...sample('pull_request_review', 'pull_request', pull), ...threadPayload(pull),
  draft: pull.draft, auto_merge: null, merged_at: timestamp(pull.mergedAt), merge_commit_sha: pull.mergeCommit?.oid ?? null,
  head: branchPayload(pull.source, pull.branch, pull.head), base: branchPayload(pull.repository, pull.base, pull.baseCommit),
});

const pullPayload = (pull) => ({
  ...sample('pull_request', 'pull_request', pull), ...shortPullPayload(pull),
  merged: pull.merged, merged_by: accountPayload(pull.mergedBy), changed_files: pull.files.length,
  comments: pull.comments.length, review_comments: pull.reviews.flatMap(({ comments }) => comments).length,
});

const issueCommentPayload = (comment) => withReactions({
  ...sample('issue_comment', 'comment', comment.thread), ...postPayload(comment),
  url: apiUrl(comment.thread.repository, `issues/comments/${comment.id}`),
});

const reviewPayload = (review) => ({
  ...sample('pull_request_review', 'review', review.thread), ...postPayload(review), created_at: undefined,
  state: review.state, commit_id: review.commit.oid, submitted_at: timestamp(review.createdAt),
});

function reviewCommentPayload(comment) {
  const { thread, review, path, line, commit: { oid } } = comment;
  return withReactions({
    ...sample('pull_request_review_comment', 'comment', thread), ...postPayload(comment),
    url: apiUrl(thread.repository, `pulls/comments/${comment.id}`), pull_request_review_id: review.id, commit_id: oid, original_commit_id: oid,
    in_reply_to_id: comment.replyTo?.id, path, line, original_line: line, side: 'RIGHT', start_line: null, original_start_line: null, start_side: null,
  });
}

function issueChanges({ changes, moved, movedFrom }) {
  if (moved) return { new_issue: issuePayload(moved), new_repository: repositoryPayload(moved.repository) };
  if (movedFrom) return { old_issue: issuePayload(movedFrom), old_repository: repositoryPayload(movedFrom.repository) };
  return changes;
}

/** What all CI events say of a commit. For one in a fork they name no branch and no pull request. */
function headPayload({ repository, source, branch, oid }) {
  if (source !== repository) return { head_sha: oid, head_branch: null, pull_requests: [] };
  const repo = { id: repository.id, url: repositoryPayload(repository).url, name: repository.name };
  const pulls = openPullRequests(repository, source, branch).map(({ id, number, head, base, baseCommit }) => ({
    id, number, url: apiUrl(repository, `pulls/${number}`),
    head: { ref: branch, sha: head.oid, repo }, base: { ref: base, sha: baseCommit.oid, repo },
  }));
  return { head_sha: oid, head_branch: branch, pull_requests: pulls };
}

/** A check run, its suite or its workflow run, which all share the check run's progress. */
function progressPayload(event, { id, nodeId }, run) {
  const part = sample(event, event, run);
  return {
    ...part, ...headPayload(run.commit), ...times(run), id, node_id: nodeId,
    status: run.conclusion ? 'completed' : 'in_progress', conclusion: run.conclusion,
    head_commit: part.head_commit && { ...part.head_commit, id: run.commit.oid },
  };
}

const suitePayload = (run) => ({ ...progressPayload('check_suite', run.suite, run), after: run.commit.oid });

const checkRunPayload = (run) => ({
  ...progressPayload('check_run', run, run), head_branch: undefined, created_at: undefined, updated_at: undefined, deployment: undefined,
  name: run.name, html_url: urlOfRun(run), details_url: urlOfRun(run), check_suite: suitePayload(run),
  started_at: timestamp(run.createdAt), completed_at: timestamp(run.completedAt),
});

function workflowRunPayload({ run, sender }) {
  const { repository, name, suite, suite: { workflowRun } } = run;
  const workflow = { ...sample('workflow_run', 'workflow', run), name };
  return {
    workflow,
    workflow_run: {
      ...progressPayload('workflow_run', workflowRun, run), name, display_title: name, path: workflow.path, event: 'pull_request',
      run_attempt: workflowRun.attempt, run_started_at: timestamp(run.createdAt), html_url: `${repository.url}/actions/runs/${workflowRun.id}`,
      check_suite_id: suite.id, check_suite_node_id: suite.nodeId, actor: accountPayload(sender), triggering_actor: accountPayload(sender),
      repository: repositoryPayload(repository), head_repository: repositoryPayload(run.commit.source),
    },
  };
}

function statusPayload({ status, commit, repository }) {
  const { oid: sha, source, branch } = commit;
  const url = apiUrl(repository, `commits/${sha}`);
  const part = sample('status', 'commit', status);
  part.commit.verification.verified_at = null;
  return {
    id: status.id, sha, name: repository.fullName, context: status.context, state: status.state, description: null,
    target_url: status.targetUrl, ...times(status), commit: { ...part, sha, url, node_id: commit.nodeId },
    branches: source === repository ? [{ name: branch, commit: { sha, url }, protected: false }] : [],
  };
}

/** By event, what a change's payload has beside the fields that all have. */
export const issueEvents = {
  issues: (change) => ({
    issue: issuePayload(change.thread), changes: issueChanges(change),
    milestone: change.action === 'milestoned' ? milestonePayload(change.thread) : undefined,
  }),
  issue_comment: ({ thread, comment }) => ({ issue: issuePayload(thread), comment: issueCommentPayload(comment) }),
  pull_request: ({ thread, before, after }) => ({ number: thread.number, pull_request: pullPayload(thread), before, after }),
  pull_request_review: ({ thread, review }) => ({ review: reviewPayload(review), pull_request: shortPullPayload(thread) }),
  pull_request_review_comment: ({ thread, comment }) => ({ comment: reviewCommentPayload(comment), pull_request: shortPullPayload(thread) }),
  check_run: ({ run }) => ({ check_run: checkRunPayload(run) }),
  check_suite: ({ run }) => ({ check_suite: suitePayload(run) }),
  workflow_run: workflowRunPayload,
  status: statusPayload,
};
