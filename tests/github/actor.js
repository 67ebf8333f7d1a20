// All that an account can do to discussions, under GitHub's rules. Tests call these methods to act as
// people and agents, and the GraphQL mutations call the same ones. Each change announces its webhook.
import { unprocessable } from './errors.js';
import { repliesTo, sameName } from './world.js';

const BODY_CHARACTERS = 65536;
const LABELS_PER_DISCUSSION = 100;

const longerThan = (text, limit) => text.length > limit && [...text].length > limit;

function checkText(name, text, limit) {
  if (text.trim() === '') throw unprocessable(`${name} can't be blank`);
  if (longerThan(text, limit)) throw unprocessable(`${name} is too long (maximum is ${limit} characters)`);
}

function categoryNamed(repository, name) {
  const category = repository.categories.find((each) => each.name === name);
  if (!category) throw new Error(`${repository.fullName} has no category "${name}"`);
  return category;
}

const labelNamed = (owner, name) => owner.labels.find((label) => sameName(label.name, name));
const without = (list, item) => list.filter((each) => each !== item);

export class Actor {
  #world;

  constructor(world, login) {
    this.#world = world;
    this.account = world.account(login);
  }

  #announce(event, action, discussion, details) {
    const { repository } = discussion;
    this.#world.emit('change', { event, action, sender: this.account, repository, discussion, ...details });
  }

  #change(discussion, action, fields, details) {
    Object.assign(discussion, fields, { updatedAt: this.#world.now() });
    this.#announce('discussion', action, discussion, details);
  }

  #edited() {
    return { editor: this.account, editedAt: this.#world.now(), updatedAt: this.#world.now() };
  }

  #addDiscussion(repository, fields) {
    const discussion = this.#world.create('Discussion', {
      author: this.account, editor: null, editedAt: null, closedAt: null, stateReason: null, locked: false,
      answer: null, labels: [], comments: [], ...fields, repository, number: ++repository.lastNumber,
    });
    repository.discussions.push(discussion);
    return discussion;
  }

  #removeDiscussion(discussion) {
    discussion.repository.discussions = without(discussion.repository.discussions, discussion);
    for (const record of [discussion, ...discussion.comments]) this.#world.nodes.delete(record.nodeId);
  }

  createDiscussion(repository, { title, body, category = 'General' }) {
    checkText('Title', title, 256);
    checkText('Body', body, BODY_CHARACTERS);
    const discussion = this.#addDiscussion(repository, { title, body, category: categoryNamed(repository, category) });
    this.#announce('discussion', 'created', discussion);
    return discussion;
  }

  editDiscussion(discussion, { title = discussion.title, body = discussion.body }) {
    checkText('Title', title, 256);
    checkText('Body', body, BODY_CHARACTERS);
    const changes = {
      ...(title !== discussion.title && { title: { from: discussion.title } }),
      ...(body !== discussion.body && { body: { from: discussion.body } }),
    };
    if (!changes.title && !changes.body) return;
    this.#change(discussion, 'edited', { title, body, ...(changes.body && this.#edited()) }, { changes });
  }

  move(discussion, categoryName) {
    const category = categoryNamed(discussion.repository, categoryName);
    const oldCategory = discussion.category;
    if (category !== oldCategory) this.#change(discussion, 'category_changed', { category }, { oldCategory });
  }

  close(discussion, stateReason = 'resolved') {
    if (!discussion.closedAt) this.#change(discussion, 'closed', { closedAt: this.#world.now(), stateReason });
  }

  reopen(discussion) {
    if (discussion.closedAt) this.#change(discussion, 'reopened', { closedAt: null, stateReason: 'reopened' });
  }

  lock(discussion) {
    this.#change(discussion, 'locked', { locked: true });
  }

  unlock(discussion) {
    this.#change(discussion, 'unlocked', { locked: false });
  }

  pin(discussion) {
    this.#announce('discussion', 'pinned', discussion);
  }

  unpin(discussion) {
    this.#announce('discussion', 'unpinned', discussion);
  }

  deleteDiscussion(discussion) {
    this.#removeDiscussion(discussion);
    this.#announce('discussion', 'deleted', discussion);
  }

  /** Returns the discussion as it is in its new repository, where it and its comments have new ids. */
  transfer(discussion, repository) {
    const { title, body, author } = discussion;
    const moved = this.#addDiscussion(repository, { title, body, author, category: repository.categories[0] });
    const copies = new Map();
    for (const old of discussion.comments) {
      copies.set(old, this.#addComment(moved, { body: old.body, author: old.author, parent: copies.get(old.parent) }));
    }
    this.#removeDiscussion(discussion);
    this.#announce('discussion', 'transferred', discussion, { moved });
    return moved;
  }

  #addComment(discussion, { body, author, parent }) {
    const comment = this.#world.create('DiscussionComment', {
      discussion, body, author, parent: parent ?? null, editor: null, editedAt: null,
    });
    discussion.comments.push(comment);
    return comment;
  }

  /** `discussion.comments` holds threaded replies too, in order of time; a reply has a `parent`. */
  comment(discussion, body, { replyTo } = {}) {
    checkText('Body', body, BODY_CHARACTERS);
    if (discussion.locked) throw unprocessable('Discussion is locked');
    if (replyTo && replyTo.discussion !== discussion) throw unprocessable('Parent comment is in another discussion');
    if (replyTo?.parent) throw unprocessable('Parent comment is already in a thread, cannot reply to it');
    const comment = this.#addComment(discussion, { body, author: this.account, parent: replyTo });
    if (!replyTo) discussion.updatedAt = this.#world.now();
    this.#announce('discussion_comment', 'created', discussion, { comment });
    return comment;
  }

  editComment(comment, body) {
    checkText('Body', body, BODY_CHARACTERS);
    const changes = { body: { from: comment.body } };
    Object.assign(comment, { body }, this.#edited());
    this.#announce('discussion_comment', 'edited', comment.discussion, { comment, changes });
  }

  /** A comment that has replies stays behind, empty, to hold them. */
  deleteComment(comment) {
    const { discussion } = comment;
    const holdsReplies = repliesTo(comment).length > 0;
    if (!holdsReplies) {
      discussion.comments = without(discussion.comments, comment);
      this.#world.nodes.delete(comment.nodeId);
    }
    if (discussion.answer === comment) discussion.answer = null;
    this.#announce('discussion_comment', 'deleted', discussion, { comment });
    if (holdsReplies) Object.assign(comment, { body: '', author: null, deletedAt: this.#world.now() });
  }

  markAnswer(answer) {
    const { discussion } = answer;
    if (!discussion.category.answerable) throw unprocessable('The category of this discussion does not accept answers');
    this.#change(discussion, 'answered', { answer, answeredAt: this.#world.now(), answeredBy: this.account }, { answer });
  }

  unmarkAnswer(oldAnswer) {
    this.#change(oldAnswer.discussion, 'unanswered', { answer: null, answeredAt: null, answeredBy: null }, { oldAnswer });
  }

  createLabel(repository, { name, color = 'ededed', description = null }) {
    checkText('Name', name, 50);
    if (labelNamed(repository, name)) throw unprocessable('Name has already been taken');
    if (!/^[0-9a-f]{6}$/i.test(color)) throw unprocessable('Color is invalid');
    if (description) checkText('Description', description, 100);
    return this.#world.addLabel(repository, { name, color, description });
  }

  renameLabel(repository, name, newName) {
    labelNamed(repository, name).name = newName;
  }

  deleteLabel(repository, name) {
    const label = labelNamed(repository, name);
    for (const owner of [repository, ...repository.discussions]) owner.labels = without(owner.labels, label);
    this.#world.nodes.delete(label.nodeId);
  }

  /** Sets labels by name. As on the web page, a new name makes a new label. */
  label(discussion, ...names) {
    const { repository } = discussion;
    for (const name of names) {
      if (labelNamed(discussion, name)) continue;
      if (discussion.labels.length === LABELS_PER_DISCUSSION) throw unprocessable('Labels are limited to 100');
      const label = labelNamed(repository, name) ?? this.createLabel(repository, { name });
      this.#change(discussion, 'labeled', { labels: [...discussion.labels, label] }, { label });
    }
  }

  unlabel(discussion, ...names) {
    for (const name of names) {
      const label = labelNamed(discussion, name);
      if (label) this.#change(discussion, 'unlabeled', { labels: without(discussion.labels, label) }, { label });
    }
  }
}
