// What each readable GraphQL field returns, by type, as (record, arguments, view, info).
// A field that is not listed here is read from the record's property of the same name.
import { notFound } from './errors.js';
import { timestamp } from './json.js';
import { threadOf } from './kinds.js';
import { connection } from './paging.js';
import { search } from './search.js';
import { associationOf, issuesClosedBy, repliesTo, urlOf, urlOfRun } from './world.js';

const FILES_LISTED = 3000;
const PASSING = ['success', 'neutral', 'skipped'];

const paged = (list) => (record, args, view, info) => connection(list(record, args, view).filter(view.sees), args, info);
const time = (property) => (record) => timestamp(record[property]);
const upper = (property) => (record) => record[property]?.toUpperCase() ?? null;

function found(record, what) {
  if (!record) throw notFound(what);
  return record;
}

function ordered(records, { field, direction }) {
  const key = { CREATED_AT: 'createdAt', UPDATED_AT: 'updatedAt', NAME: 'name' }[field];
  const ascending = [...records].sort((a, b) => (a[key] > b[key]) - (a[key] < b[key]));
  return direction === 'DESC' ? ascending.reverse() : ascending;
}

const labels = paged((owner, { query, orderBy }) => {
  const matches = ({ name, description }) => `${name}\n${description ?? ''}`.toLowerCase().includes(query.toLowerCase());
  const chosen = query ? owner.labels.filter(matches) : owner.labels;
  return orderBy ? ordered(chosen, orderBy) : chosen;
});

const node = {
  id: (record) => record.nodeId,
  databaseId: (record) => record.id,
  createdAt: time('createdAt'),
  updatedAt: time('updatedAt'),
};

const account = { ...node, url: ({ login }, _, { world }) => `${world.webUrl}/${login}` };

const post = {
  ...node,
  authorAssociation: (record) => associationOf(threadOf(record).repository, record.author),
  lastEditedAt: time('editedAt'),
  fullDatabaseId: ({ id }) => `${id}`,
  url: urlOf,
  body: ({ body }) => body ?? '',
  repository: (record) => threadOf(record).repository,
  viewerDidAuthor: ({ author }, _, { caller }) => author === caller.account,
};

const stateOf = ({ merged, closedAt }) => (merged ? 'MERGED' : closedAt ? 'CLOSED' : 'OPEN');
const inStates = (states) => (record) => !states?.length || states.includes(stateOf(record));
const itemTypeOf = ({ type }) => type.replace(/\B[A-Z]/g, '_$&').toUpperCase();

const thread = {
  ...post,
  labels,
  closed: ({ closedAt }) => closedAt !== null,
  closedAt: time('closedAt'),
  stateReason: upper('stateReason'),
  comments: paged(({ comments }, { orderBy }) => (orderBy ? ordered(comments, orderBy) : comments).filter(({ parent }) => !parent)),
};

const issueOrPull = {
  ...thread,
  state: stateOf,
  assignees: paged(({ assignees }) => assignees),
  timelineItems: paged(({ timeline, comments, reviews = [] }, { itemTypes }) => (
    ordered([...timeline, ...comments, ...reviews], { field: 'CREATED_AT' }).filter((item) => !itemTypes || itemTypes.includes(itemTypeOf(item)))
  )),
};

const numbered = (type) => (repository, { number }, view) => found(
  view.threads(repository, type).find((each) => each.number === number), `${type === 'Issue' ? 'an' : 'a'} ${type} with the number of ${number}`,
);

const listed = (type) => paged((repository, { states, labels: names, orderBy }, view) => (
  ordered(view.threads(repository, type), orderBy ?? { field: 'CREATED_AT' })
    .filter(inStates(states))
    .filter((each) => !names || each.labels.some(({ name }) => names.includes(name)))
));

const latestBy = (key, records) => [...new Map(records.map((record) => [record[key], record])).values()];

function rollupOf(commit, view) {
  const contexts = [...latestBy('name', commit.checkRuns.filter(view.sees)), ...latestBy('context', commit.statuses.filter(view.sees))];
  if (contexts.length === 0) return null;
  const open = contexts.map(({ conclusion, state }) => conclusion ?? state ?? 'pending').filter((result) => !PASSING.includes(result));
  const state = open.length === 0 ? 'SUCCESS' : open.every((result) => result === 'pending') ? 'PENDING' : 'FAILURE';
  return { commit, contexts, state };
}

export const queries = {
  Query: {
    // The viewer is always typed User, so an App keeps its "[bot]" here and only here.
    viewer: (_, __, { caller }) => caller.account,
    node: (_, { id }, view) => view.node(id),
    nodes: (_, { ids }, view) => ids.map(async (id) => view.node(id)),
    repository(_, { owner, name }, view) {
      const repository = view.world.repository(`${owner}/${name}`);
      return found(repository && view.sees(repository) && repository, `a Repository with the name '${owner}/${name}'`);
    },
    search(_, args, view, info) {
      const searched = args.type === 'DISCUSSION' ? view.world.repositories : [];
      const results = search(searched.flatMap((repository) => view.threads(repository, 'Discussion')), args.query);
      return { ...connection(results, args, info), discussionCount: results.length };
    },
  },
  User: account,
  Organization: account,
  Bot: { ...account, login: ({ login }) => login.replace(/\[bot\]$/, '') },
  Repository: {
    ...node,
    labels,
    nameWithOwner: ({ fullName }) => fullName,
    hasDiscussionsEnabled: ({ hasDiscussions }) => hasDiscussions,
    hasIssuesEnabled: ({ hasIssues }) => hasIssues,
    defaultBranchRef: ({ defaultBranch }) => ({ name: defaultBranch }),
    discussionCategories: paged(({ categories, hasDiscussions }, _, view) => {
      view.require('discussions', 'read');
      return hasDiscussions ? categories : [];
    }),
    discussion: numbered('Discussion'),
    issue: numbered('Issue'),
    pullRequest: numbered('PullRequest'),
    issueOrPullRequest: ({ issues, pullRequests }, { number }, view) => view.allowed(found(
      [...issues, ...pullRequests].find((each) => each.number === number && view.sees(each)), `an issue or pull request with the number of ${number}`,
    )),
    issues: listed('Issue'),
    pullRequests: listed('PullRequest'),
    discussions: paged((repository, { categoryId, states, answered, orderBy }, view) => (
      ordered(view.threads(repository, 'Discussion'), orderBy)
        .filter(({ category }) => categoryId == null || category.nodeId === categoryId)
        .filter(inStates(states))
        .filter(({ answer }) => answered == null || answered === Boolean(answer))
    )),
  },
  Label: node,
  DiscussionCategory: {
    ...node,
    isAnswerable: ({ answerable }) => answerable,
    description: ({ name }) => `Discussions in ${name}`,
    emoji: () => ':speech_balloon:',
  },
  Discussion: { ...thread, answerChosenAt: time('answeredAt') },
  DiscussionComment: {
    ...post,
    deletedAt: time('deletedAt'),
    isAnswer: (comment) => comment.discussion.answer === comment,
    replyTo: ({ parent }) => parent,
    replies: paged(repliesTo),
  },
  Issue: {
    ...issueOrPull,
    closedByPullRequestsReferences: paged((issue, { includeClosedPrs }, view) => (
      view.world.repositories.flatMap((repository) => view.threads(repository, 'PullRequest'))
        .filter((pull) => (includeClosedPrs || !pull.closed) && issuesClosedBy(view.world, pull).includes(issue))
    )),
  },
  PullRequest: {
    ...issueOrPull,
    mergedAt: time('mergedAt'),
    isDraft: ({ draft }) => draft,
    isCrossRepository: ({ source, repository }) => source !== repository,
    headRepository: ({ source }) => (source.deleted ? null : source),
    headRefName: ({ branch }) => branch,
    baseRefName: ({ base }) => base,
    headRefOid: ({ head }) => head.oid,
    changedFiles: ({ files }) => files.length,
    files: paged(({ files }) => files.slice(0, FILES_LISTED).map((file) => (
      { path: file.split(' => ').at(-1), additions: 1, deletions: 0, changeType: file.includes(' => ') ? 'RENAMED' : 'MODIFIED' }
    ))),
    statusCheckRollup: ({ head }, _, view) => rollupOf(head, view),
    reviews: paged(({ reviews }, { states }) => reviews.filter(({ state }) => !states || states.includes(state.toUpperCase()))),
    closingIssuesReferences: paged((pull, _, view) => [...new Set(issuesClosedBy(view.world, pull))].map((issue) => view.allowed(issue))),
  },
  IssueComment: {
    ...post,
    issue: (comment) => comment.thread,
    pullRequest: (comment) => (comment.thread.type === 'PullRequest' ? comment.thread : null),
  },
  PullRequestReview: {
    ...post, state: upper('state'), submittedAt: time('createdAt'), pullRequest: threadOf, comments: paged(({ comments }) => comments),
  },
  PullRequestReviewComment: { ...post, pullRequest: threadOf, pullRequestReview: ({ review }) => review },
  ClosedEvent: node,
  ReopenedEvent: node,
  LabeledEvent: node,
  UnlabeledEvent: node,
  RenamedTitleEvent: node,
  Commit: { ...node, statusCheckRollup: (commit, _, view) => rollupOf(commit, view) },
  StatusCheckRollup: {
    // A context that the caller may not read is null, with an error of its own, and the rest is answered.
    contexts: ({ contexts }, args, view, info) => connection(contexts, args, info, async (context) => view.allowed(context)),
  },
  CheckRun: {
    ...node,
    status: ({ conclusion }) => (conclusion ? 'COMPLETED' : 'IN_PROGRESS'),
    conclusion: upper('conclusion'),
    detailsUrl: urlOfRun,
    startedAt: time('createdAt'),
    completedAt: time('completedAt'),
    checkSuite: ({ suite }) => suite,
  },
  CheckSuite: { ...node, workflowRun: ({ workflowRun }, _, view) => view.allowed(workflowRun) },
  WorkflowRun: node,
  StatusContext: { ...node, state: upper('state') },
};
