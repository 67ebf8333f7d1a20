// An account that also works on code: it pushes, opens, reviews and merges pull requests, and reports checks.
import { createHash } from 'node:crypto';
import { Actor, checkBody } from './actor.js';
import { unprocessable } from './errors.js';
import { issuesClosedBy, openPullRequests } from './world.js';

const REVIEW_STATES = ['approved', 'changes_requested', 'commented'];

function commitOf(repository, oid) {
  const commit = repository.commits.get(oid);
  if (!commit) throw unprocessable(`No commit found for SHA: ${oid}`);
  return commit;
}

export class Contributor extends Actor {
  /** Where a branch lives. With `fork: true`, that is the repository's one fork, owned by whoever used it first. */
  #source(repository, fork) {
    if (!fork) return repository;
    repository.fork ??= this.world.addRepository(`${this.account.login}/${repository.name}-fork`, { installed: false, categories: [] });
    return repository.fork;
  }

  #addCommit(repository, fields) {
    const commit = this.world.create('Commit', { repository, author: this.account, checkRuns: [], statuses: [], ...fields });
    commit.oid = createHash('sha1').update(commit.nodeId).digest('hex');
    repository.commits.set(commit.oid, commit);
    return commit;
  }

  #tip(repository, branch) {
    if (!repository.branches.has(branch)) {
      repository.branches.set(branch, this.#addCommit(repository, { source: repository, branch, files: [] }));
    }
    return repository.branches.get(branch);
  }

  /** `files` are paths, or "OLD => NEW" for a renaming. A commit's `files` are all that its branch has changed so far. */
  push(repository, branch, { files = ['README.md'], fork } = {}) {
    const source = this.#source(repository, fork);
    const before = source.branches.get(branch);
    const head = this.#addCommit(repository, { source, branch, files: [...new Set([...(before?.files ?? []), ...files])] });
    source.branches.set(branch, head);
    for (const pull of openPullRequests(repository, source, branch)) {
      this.change(pull, 'synchronize', { head, files: head.files }, { before: pull.head.oid, after: head.oid });
    }
    return head;
  }

  /** `files` go into the first commit, which is made if the branch has none. */
  createPullRequest(repository, options) {
    const { branch = `patch-${repository.lastNumber + 1}`, base = repository.defaultBranch, draft = false, fork, files } = options;
    const source = this.#source(repository, fork);
    if (openPullRequests(repository, source, branch).some((pull) => pull.base === base)) {
      throw unprocessable(`A pull request already exists for ${source.owner.login}:${branch}.`);
    }
    const head = source.branches.get(branch) ?? this.push(repository, branch, { files, fork });
    return this.open('PullRequest', repository, options, {
      source, branch, base, draft, head, files: head.files, baseCommit: this.#tip(repository, base),
      merged: false, mergedAt: null, mergedBy: null, mergeCommit: null, reviews: [],
    });
  }

  /** Its pull requests stay, without a head repository. */
  deleteFork(repository) {
    repository.fork.deleted = true;
  }

  markReady(pull) {
    if (pull.draft) this.change(pull, 'ready_for_review', { draft: false });
  }

  convertToDraft(pull) {
    if (!pull.draft) this.change(pull, 'converted_to_draft', { draft: true });
  }

  merge(pull) {
    if (pull.closed || pull.draft) throw unprocessable('Pull Request is not mergeable');
    const mergeCommit = this.push(pull.repository, pull.base, { files: [] });
    Object.assign(pull, { merged: true, mergedAt: this.world.now(), mergedBy: this.account, mergeCommit });
    this.close(pull);
    for (const issue of issuesClosedBy(this.world, pull)) this.close(issue, 'completed', pull);
    return pull;
  }

  /** `commit` is the commit or oid that was reviewed, if not the head. A comment is {path, line, body, replyTo}. */
  review(pull, state, { body, comments = [], commit = pull.head } = {}) {
    if (!REVIEW_STATES.includes(state)) throw new Error(`A review is one of ${REVIEW_STATES.join(', ')}`);
    for (const each of [{ body }, ...comments]) checkBody(each.body, { optional: !each.path });
    const shared = {
      thread: pull, author: this.account, editor: null, editedAt: null, commit: commitOf(pull.repository, commit.oid ?? commit),
    };
    const review = this.world.create('PullRequestReview', { ...shared, state, body: body || null });
    review.comments = comments.map((each) => this.world.create('PullRequestReviewComment', {
      ...shared, line: null, replyTo: null, ...each, review,
    }));
    pull.reviews.push(review);
    pull.updatedAt = this.world.now();
    this.announce('pull_request_review', 'submitted', pull, { review });
    for (const comment of review.comments) this.announce('pull_request_review_comment', 'created', pull, { comment });
    return review;
  }

  editReview(review, body) {
    this.announce('pull_request_review', 'edited', review.thread, { review, changes: this.rewrite(review, body) });
    return review;
  }

  dismissReview(review) {
    review.state = 'dismissed';
    this.announce('pull_request_review', 'dismissed', review.thread, { review });
    return review;
  }

  #report(event, action, commit, details) {
    this.world.emit('change', { event, action, sender: this.account, repository: commit.repository, commit, ...details });
  }

  #startCheck(commit, name, earlier) {
    const { repository } = commit;
    const suite = earlier?.suite ?? this.world.create('CheckSuite', { repository, commit });
    suite.workflowRun ??= this.world.create('WorkflowRun', { repository, name, attempt: 0 });
    suite.workflowRun.attempt++;
    const run = this.world.create('CheckRun', { repository, commit, suite, name, conclusion: null, completedAt: null });
    commit.checkRuns.push(run);
    this.#report('check_run', 'created', commit, { run });
    return run;
  }

  /**
   * Each name is a workflow of one job, with a suite of its own. A null `conclusion` leaves the run in progress.
   * A name that has completed is run again.
   */
  check(repository, oid, name, conclusion = null) {
    const commit = commitOf(repository, oid);
    const latest = commit.checkRuns.findLast((each) => each.name === name);
    const run = latest?.conclusion === null ? latest : this.#startCheck(commit, name, latest);
    if (conclusion === null) return run;
    Object.assign(run, { conclusion, completedAt: this.world.now(), updatedAt: this.world.now() });
    for (const event of ['check_run', 'check_suite', 'workflow_run']) this.#report(event, 'completed', commit, { run });
    return run;
  }

  status(repository, oid, context, state) {
    const commit = commitOf(repository, oid);
    const status = this.world.create('StatusContext', { repository, commit, context, state });
    status.targetUrl = `https://ci.example/builds/${status.id}`;
    commit.statuses.push(status);
    this.#report('status', undefined, commit, { status });
    return status;
  }
}
