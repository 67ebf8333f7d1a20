// All that an account can do to threads, under GitHub's rules. Tests call these methods to act as
// people and agents, and the GraphQL mutations call the same ones. Each change announces its webhook.
import { unprocessable } from './errors.js';
import { isDiscussion, KINDS, kindOf, threadOf } from './kinds.js';
import { repliesTo, sameName, threadsOf } from './world.js';

const BODY_CHARACTERS = 65536;
const LABELS_PER_THREAD = 100;
const COMMENTS_PER_ISSUE = 2500;
const TIMELINE_TYPES = { closed: 'ClosedEvent', reopened: 'ReopenedEvent', labeled: 'LabeledEvent', unlabeled: 'UnlabeledEvent' };

const longerThan = (text, limit) => text.length > limit && [...text].length > limit;

function checkText(name, text, limit) {
  if (text.trim() === '') throw unprocessable(`${name} can't be blank`);
  if (longerThan(text, limit)) throw unprocessable(`${name} is too long (maximum is ${limit} characters)`);
}

export function checkBody(body, { optional = false } = {}) {
  if (body || !optional) checkText('Body', body ?? '', BODY_CHARACTERS);
}

function checkPost(type, title, body) {
  checkText('Title', title, 256);
  checkBody(body, { optional: type !== 'Discussion' });
}

const commentEventOf = (comment) => (comment.review ? 'pull_request_review_comment' : kindOf(comment).commentEvent);

function categoryNamed(repository, name) {
  const category = repository.categories.find((each) => each.name === name);
  if (!category) throw new Error(`${repository.fullName} has no category "${name}"`);
  return category;
}

const labelNamed = (owner, name) => owner.labels.find((label) => sameName(label.name, name));
const without = (list, item) => list.filter((each) => each !== item);

export class Actor {
  constructor(world, login) {
    this.world = world;
    this.account = world.account(login);
  }

  announce(event, action, thread, details) {
    const discussion = isDiscussion(thread) ? thread : undefined;
    this.world.emit('change', { event, action, sender: this.account, repository: thread.repository, thread, discussion, ...details });
  }

  change(thread, action, fields, details) {
    Object.assign(thread, fields, { updatedAt: this.world.now() });
    if (TIMELINE_TYPES[action]) this.#addToTimeline(thread, TIMELINE_TYPES[action], details);
    this.announce(kindOf(thread).event, action, thread, details);
    return thread;
  }

  /** Gives a comment or a review a new body. Returns the `changes` of its webhook. */
  rewrite(post, body) {
    checkBody(body);
    const changes = { body: { from: post.body ?? '' } };
    Object.assign(post, { body }, this.#edited());
    return changes;
  }

  /** Labels given at the start are in the first webhook already, and each still gets one of its own. */
  open(type, repository, { title, body, labels = [] }, fields) {
    checkPost(type, title, body);
    const thread = this.#addThread(type, repository, {
      title, body: body || null, labels: labels.map((name) => this.#labelFor(repository, name)), ...fields,
    });
    this.announce(KINDS[type].event, KINDS[type].opened, thread);
    for (const label of thread.labels) this.change(thread, 'labeled', {}, { label });
    return thread;
  }

  #addToTimeline(thread, type, fields) {
    if (!isDiscussion(thread)) thread.timeline.push(this.world.create(type, { thread, actor: this.account, ...fields }));
  }

  #edited() {
    return { editor: this.account, editedAt: this.world.now(), updatedAt: this.world.now() };
  }

  #labelFor(repository, name) {
    return labelNamed(repository, name) ?? this.createLabel(repository, { name });
  }

  #addThread(type, repository, fields) {
    const thread = this.world.create(type, {
      author: this.account, editor: null, editedAt: null, closed: false, closedAt: null, stateReason: null, locked: false,
      answer: null, labels: [], comments: [], assignees: [], timeline: [], ...fields, repository, number: ++repository.lastNumber,
    });
    // Behind each pull request is an issue, whose id is never the pull request's.
    while (type === 'PullRequest' && (thread.issue?.id ?? thread.id) === thread.id) thread.issue = { id: this.world.nextId('Issue') };
    repository[KINDS[type].list].push(thread);
    return thread;
  }

  #removeThread(thread, action, details) {
    const { list, event } = kindOf(thread);
    thread.repository[list] = without(thread.repository[list], thread);
    for (const record of [thread, ...thread.comments]) this.world.nodes.delete(record.nodeId);
    this.announce(event, action, thread, details);
    return thread;
  }

  createDiscussion(repository, { title, body, category = 'General' }) {
    return this.open('Discussion', repository, { title, body }, { category: categoryNamed(repository, category) });
  }

  createIssue(repository, post) {
    if (!repository.hasIssues) throw unprocessable('Issues has been disabled in this repository.');
    return this.open('Issue', repository, post);
  }

  /** Only a new body makes the account the thread's editor. `base` is for a pull request. */
  edit(thread, { title = thread.title, body = thread.body, base = thread.base }) {
    checkPost(thread.type, title, body);
    const changes = {
      ...(title !== thread.title && { title: { from: thread.title } }),
      ...((body || null) !== thread.body && { body: { from: thread.body ?? '' } }),
      ...(base !== thread.base && { base: { ref: { from: thread.base }, sha: { from: thread.baseCommit.oid } } }),
    };
    if (Object.keys(changes).length === 0) return thread;
    if (changes.title) this.#addToTimeline(thread, 'RenamedTitleEvent', { previousTitle: thread.title, currentTitle: title });
    return this.change(thread, 'edited', { title, body: body || null, base, ...(changes.body && this.#edited()) }, { changes });
  }

  editDiscussion(discussion, fields) {
    return this.edit(discussion, fields);
  }

  move(discussion, categoryName) {
    const category = categoryNamed(discussion.repository, categoryName);
    const oldCategory = discussion.category;
    if (category !== oldCategory) this.change(discussion, 'category_changed', { category }, { oldCategory });
  }

  /** `closer` is the pull request whose merge closes an issue. */
  close(thread, stateReason = kindOf(thread).closeReason, closer = null) {
    return thread.closedAt ? thread : this.change(thread, 'closed', { closed: true, closedAt: this.world.now(), stateReason }, { closer });
  }

  reopen(thread) {
    if (thread.merged) throw unprocessable('A merged pull request cannot be reopened');
    if (!thread.closedAt) return thread;
    // A closed pull request does not follow its branch, and catches up now.
    const head = thread.source?.branches.get(thread.branch);
    const fields = head ? { head, files: head.files } : { stateReason: 'reopened' };
    return this.change(thread, 'reopened', { closed: false, closedAt: null, ...fields });
  }

  lock(thread) {
    return this.change(thread, 'locked', { locked: true });
  }

  unlock(thread) {
    return this.change(thread, 'unlocked', { locked: false });
  }

  assign(thread, login) {
    const assignee = this.world.account(login);
    if (thread.assignees.includes(assignee)) return thread;
    return this.change(thread, 'assigned', { assignees: [...thread.assignees, assignee] }, { assignee });
  }

  /** Even for a pull request, this is an `issues` event. */
  setMilestone(thread, milestone) {
    Object.assign(thread, { milestone, updatedAt: this.world.now() });
    this.announce('issues', 'milestoned', thread);
    return thread;
  }

  pin(thread) {
    this.announce(kindOf(thread).event, 'pinned', thread);
  }

  unpin(thread) {
    this.announce(kindOf(thread).event, 'unpinned', thread);
  }

  deleteDiscussion(discussion) {
    return this.#removeThread(discussion, 'deleted');
  }

  deleteIssue(issue) {
    return this.#removeThread(issue, 'deleted');
  }

  /** Returns the thread as it is in its new repository, where it and its comments have new ids. */
  transfer(thread, repository) {
    const { type, title, body, author } = thread;
    if (type === 'PullRequest') throw unprocessable('A pull request cannot be transferred');
    const moved = this.#addThread(type, repository, { title, body, author, category: thread.category && repository.categories[0] });
    const copies = new Map();
    for (const old of thread.comments) {
      copies.set(old, this.#addComment(moved, { body: old.body, author: old.author, parent: copies.get(old.parent) }));
    }
    this.#removeThread(thread, 'transferred', { moved });
    if (type === 'Issue') this.announce('issues', 'opened', moved, { movedFrom: thread });
    return moved;
  }

  #addComment(thread, { body, author, parent }) {
    const comment = this.world.create(kindOf(thread).commentType, {
      [isDiscussion(thread) ? 'discussion' : 'thread']: thread, body, author, parent: parent ?? null, editor: null, editedAt: null,
    });
    thread.comments.push(comment);
    return comment;
  }

  /** A discussion's `comments` holds threaded replies too, in order of time; a reply has a `parent`. */
  comment(thread, body, { replyTo } = {}) {
    checkBody(body);
    if (thread.locked) throw unprocessable(isDiscussion(thread) ? 'Discussion is locked' : 'Unable to create comment because issue is locked.');
    if (!isDiscussion(thread) && thread.comments.length >= COMMENTS_PER_ISSUE) {
      throw unprocessable(`Commenting is disabled on issues with more than ${COMMENTS_PER_ISSUE} comments`);
    }
    if (replyTo && replyTo.discussion !== thread) throw unprocessable('Parent comment is in another discussion');
    if (replyTo?.parent) throw unprocessable('Parent comment is already in a thread, cannot reply to it');
    const comment = this.#addComment(thread, { body, author: this.account, parent: replyTo });
    if (!replyTo) thread.updatedAt = this.world.now();
    this.announce(commentEventOf(comment), 'created', thread, { comment });
    return comment;
  }

  editComment(comment, body) {
    this.announce(commentEventOf(comment), 'edited', threadOf(comment), { comment, changes: this.rewrite(comment, body) });
    return comment;
  }

  /** A comment that has replies stays behind, empty, to hold them. */
  deleteComment(comment) {
    const thread = threadOf(comment);
    const holdsReplies = isDiscussion(thread) && repliesTo(comment).length > 0;
    if (!holdsReplies) {
      const holder = comment.review ?? thread;
      holder.comments = without(holder.comments, comment);
      this.world.nodes.delete(comment.nodeId);
    }
    if (thread.answer === comment) thread.answer = null;
    this.announce(commentEventOf(comment), 'deleted', thread, { comment });
    if (holdsReplies) Object.assign(comment, { body: '', author: null, deletedAt: this.world.now() });
    return comment;
  }

  markAnswer(answer) {
    const { discussion } = answer;
    if (!discussion.category.answerable) throw unprocessable('The category of this discussion does not accept answers');
    this.change(discussion, 'answered', { answer, answeredAt: this.world.now(), answeredBy: this.account }, { answer });
  }

  unmarkAnswer(oldAnswer) {
    this.change(oldAnswer.discussion, 'unanswered', { answer: null, answeredAt: null, answeredBy: null }, { oldAnswer });
  }

  createLabel(repository, { name, color = 'ededed', description = null }) {
    checkText('Name', name, 50);
    if (labelNamed(repository, name)) throw unprocessable('Name has already been taken');
    if (!/^[0-9a-f]{6}$/i.test(color)) throw unprocessable('Color is invalid');
    if (description) checkText('Description', description, 100);
    return this.world.addLabel(repository, { name, color, description });
  }

  renameLabel(repository, name, newName) {
    labelNamed(repository, name).name = newName;
  }

  deleteLabel(repository, name) {
    const label = labelNamed(repository, name);
    for (const owner of [repository, ...threadsOf(repository)]) owner.labels = without(owner.labels, label);
    this.world.nodes.delete(label.nodeId);
  }

  /** Sets labels by name. As on the web page, a new name makes a new label. */
  label(thread, ...names) {
    for (const name of names) {
      if (labelNamed(thread, name)) continue;
      if (thread.labels.length === LABELS_PER_THREAD) throw unprocessable('Labels are limited to 100');
      const label = this.#labelFor(thread.repository, name);
      this.change(thread, 'labeled', { labels: [...thread.labels, label] }, { label });
    }
    return thread;
  }

  unlabel(thread, ...names) {
    for (const name of names) {
      const label = labelNamed(thread, name);
      if (label) this.change(thread, 'unlabeled', { labels: without(thread.labels, label) }, { label });
    }
    return thread;
  }
}
