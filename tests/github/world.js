// What GitHub stores: accounts, installations, repositories and all that is in them.
// Records are plain objects that tests may read. Changes go through actor.js.
import { EventEmitter } from 'node:events';
import { KINDS, kindOf, threadOf } from './kinds.js';

const CATEGORIES = ['General', 'Announcements', 'Ideas', 'Q&A', 'Findings', 'Security Advisories'];
const PREFIXES = {
  Bot: 'BOT', Discussion: 'D', DiscussionCategory: 'DIC', DiscussionComment: 'DC', Installation: 'II',
  Label: 'LA', Organization: 'O', Repository: 'R', User: 'U',
  Issue: 'I', IssueComment: 'IC', PullRequest: 'PR', PullRequestReview: 'PRR', PullRequestReviewComment: 'PRRC',
  Commit: 'C', CheckRun: 'CR', CheckSuite: 'CS', WorkflowRun: 'WFR', StatusContext: 'SC',
  ClosedEvent: 'CE', LabeledEvent: 'LE', RenamedTitleEvent: 'RTE', ReopenedEvent: 'REE', UnlabeledEvent: 'UNLE',
};
/** These share one series of ids, so that none is taken for another. Every other type counts by itself. */
const SHARED_SERIES = ['Bot', 'DiscussionCategory', 'Installation', 'Label', 'Organization', 'Repository', 'User'];
const PAST_32_BITS = ['IssueComment', 'PullRequestReview', 'PullRequestReviewComment'];
const CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:([\w.-]+\/[\w.-]+)?#|https:\/\/[^/\s]+\/([\w.-]+\/[\w.-]+)\/issues\/)(\d+)\b/gi;

export const sameName = (a, b) => a.toLowerCase() === b.toLowerCase();

/** Emits `change` with {event, action, sender, repository, ...} for each webhook that is due. */
export class World extends EventEmitter {
  /** How far GitHub's clock is ahead of this machine's, in milliseconds. */
  clockSkew = 0;
  /** Every record that exists, by node id. */
  nodes = new Map();
  installations = [];
  /** What a new installation is granted. */
  permissions = { metadata: 'read', discussions: 'write', issues: 'write', contents: 'write' };
  webUrl = 'https://github.com';
  #accounts = new Map();
  #repositories = new Map();
  #formerNames = new Map();
  #nextIds = new Map();
  #firstId;
  #collidingIds;

  constructor({ firstId = 1000, collidingIds = false } = {}) {
    super();
    this.#firstId = BigInt(firstId);
    this.#collidingIds = collidingIds;
  }

  now() {
    return Date.now() + this.clockSkew;
  }

  /** The next id of a type. It is a BigInt only where a number would not be exact. */
  nextId(type) {
    const series = SHARED_SERIES.includes(type) ? 'shared' : type;
    const offset = PAST_32_BITS.includes(type) && !this.#collidingIds ? 2n ** 32n : 0n;
    const serial = this.#nextIds.get(series) ?? this.#firstId + offset;
    this.#nextIds.set(series, serial + 1n);
    return serial <= Number.MAX_SAFE_INTEGER ? Number(serial) : serial;
  }

  /** Stores a new record. */
  create(type, fields) {
    const id = this.nextId(type);
    const nodeId = `${PREFIXES[type]}_kw${Buffer.from(`${id}`).toString('base64url')}`;
    const record = { type, id, nodeId, createdAt: this.now(), updatedAt: this.now(), ...fields };
    this.nodes.set(nodeId, record);
    return record;
  }

  /** The account with this login, made on first use. `name[bot]` is an App's. */
  account(login, type = login.endsWith('[bot]') ? 'Bot' : 'User') {
    const key = login.toLowerCase();
    if (!this.#accounts.has(key)) this.#accounts.set(key, this.create(type, { login }));
    return this.#accounts.get(key);
  }

  /** The App's installation on an account, made on first use. Set `permissions` or `suspended` on it. */
  installation(ownerLogin) {
    const owner = this.account(ownerLogin, 'Organization');
    let installation = this.installations.find((each) => each.owner === owner);
    if (!installation) {
      installation = this.create('Installation', { owner, permissions: { ...this.permissions }, suspended: false });
      this.installations.push(installation);
    }
    return installation;
  }

  /** `associations` maps logins to an `author_association` other than NONE. */
  addRepository(fullName, {
    categories = CATEGORIES, labels = [], installed = true, isPrivate = true, associations = {}, hasDiscussions = true, hasIssues = true,
  } = {}) {
    const [ownerLogin, name] = fullName.split('/');
    const repository = this.create('Repository', {
      fullName, name, associations, isPrivate,
      owner: this.account(ownerLogin, 'Organization'),
      url: `${this.webUrl}/${fullName}`,
      installation: installed ? this.installation(ownerLogin) : null,
      hasDiscussions, hasIssues, lastNumber: 0, categories: [], labels: [], discussions: [], issues: [], pullRequests: [],
      defaultBranch: 'main', branches: new Map(), commits: new Map(), dispatches: [],
    });
    for (const category of categories) this.addCategory(repository, category);
    for (const label of labels) this.addLabel(repository, { name: label });
    this.#repositories.set(fullName.toLowerCase(), repository);
    return repository;
  }

  addCategory(repository, name) {
    const slug = name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-');
    const category = this.create('DiscussionCategory', { repository, name, slug, answerable: name === 'Q&A' });
    repository.categories.push(category);
    return category;
  }

  addLabel(repository, { name, color = 'ededed', description = null }) {
    const label = this.create('Label', { repository, name, color, description });
    repository.labels.push(label);
    return label;
  }

  /** With another owner, it is a transfer. The old name leads to it until another repository takes that. */
  rename(repository, fullName) {
    const [ownerLogin, name] = fullName.split('/');
    this.#repositories.delete(repository.fullName.toLowerCase());
    this.#formerNames.set(repository.fullName.toLowerCase(), repository);
    this.#repositories.set(fullName.toLowerCase(), repository);
    Object.assign(repository, {
      fullName, name, url: `${this.webUrl}/${fullName}`, owner: this.account(ownerLogin, 'Organization'), installation: this.installation(ownerLogin),
    });
  }

  repository(fullName) {
    return this.#repositories.get(fullName.toLowerCase()) ?? this.#formerNames.get(fullName.toLowerCase());
  }

  get repositories() {
    return [...this.#repositories.values()];
  }
}

const urlOfThread = ({ type, repository, number }) => `${repository.url}/${KINDS[type].path}/${number}`;
const REVIEW_ANCHORS = { PullRequestReview: 'pullrequestreview-', PullRequestReviewComment: 'discussion_r' };

export const urlOfComment = (comment) => (
  `${urlOfThread(threadOf(comment))}#${REVIEW_ANCHORS[comment.type] ?? `${kindOf(comment).anchor}-`}${comment.id}`
);
export const urlOf = (post) => (threadOf(post) === post ? urlOfThread(post) : urlOfComment(post));
export const urlOfRun = ({ repository, suite, id }) => `${repository.url}/actions/runs/${suite.workflowRun.id}/job/${id}`;
export const associationOf = (repository, account) => repository.associations[account?.login] ?? 'NONE';
export const repliesTo = (comment) => comment.discussion.comments.filter((each) => each.parent === comment);

export const threadsOf = (repository) => Object.values(KINDS).flatMap(({ list }) => repository[list]);

/** The open pull requests from a branch of `source`, which is the repository or its fork. */
export const openPullRequests = (repository, source, branch) => (
  repository.pullRequests.filter((pull) => !pull.closed && pull.source === source && pull.branch === branch)
);

/** The issues that a pull request names by a closing keyword. Keywords count only against the default branch. */
export function issuesClosedBy(world, { repository, base, title, body }) {
  if (base !== repository.defaultBranch) return [];
  return [...`${title}\n${body ?? ''}`.matchAll(CLOSING_KEYWORD)].flatMap(([, name, nameInUrl, number]) => (
    world.repository(name ?? nameInUrl ?? repository.fullName)?.issues.find((issue) => issue.number === Number(number)) ?? []
  ));
}

/** The names of a thread's or a repository's labels, sorted. */
export const labelNames = ({ labels }) => labels.map((label) => label.name).sort();
