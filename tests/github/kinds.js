// How the three kinds of thread differ, and which permission guards each record and each event.

/** By a thread's type. `list` is where its repository keeps it, and `path` and `anchor` are parts of URLs. */
export const KINDS = {
  Discussion: {
    list: 'discussions', path: 'discussions', permission: 'discussions', event: 'discussion', opened: 'created', closeReason: 'resolved',
    commentType: 'DiscussionComment', commentEvent: 'discussion_comment', anchor: 'discussioncomment',
  },
  Issue: {
    list: 'issues', path: 'issues', permission: 'issues', event: 'issues', opened: 'opened', closeReason: 'completed',
    commentType: 'IssueComment', commentEvent: 'issue_comment', anchor: 'issuecomment',
  },
  PullRequest: {
    list: 'pullRequests', path: 'pull', permission: 'pull_requests', event: 'pull_request', opened: 'opened', closeReason: null,
    commentType: 'IssueComment', commentEvent: 'issue_comment', anchor: 'issuecomment',
  },
};

/** The permission that an App needs to hear each event. */
export const EVENT_PERMISSIONS = {
  discussion: 'discussions', discussion_comment: 'discussions', issues: 'issues', issue_comment: 'issues',
  pull_request: 'pull_requests', pull_request_review: 'pull_requests', pull_request_review_comment: 'pull_requests',
  check_run: 'checks', check_suite: 'checks', workflow_run: 'actions', status: 'statuses',
};

const CI_PERMISSIONS = { CheckRun: 'checks', CheckSuite: 'checks', StatusContext: 'statuses', WorkflowRun: 'actions' };

/** The thread that a comment or a review is in. Any other record is its own. */
export const threadOf = (record) => record.thread ?? record.discussion ?? record;
export const kindOf = (record) => KINDS[threadOf(record).type];
export const isDiscussion = (record) => kindOf(record) === KINDS.Discussion;
export const permissionFor = (record) => kindOf(record)?.permission ?? CI_PERMISSIONS[record.type];
