// What GitHub stores: accounts, installations, repositories and all that is in them.
// Records are plain objects that tests may read. Changes go through actor.js.
import { EventEmitter } from 'node:events';

const CATEGORIES = ['General', 'Announcements', 'Ideas', 'Q&A', 'Findings', 'Security Advisories'];
const PERMISSIONS = { metadata: 'read', discussions: 'write', issues: 'write', contents: 'write' };
const PREFIXES = {
  Bot: 'BOT', Discussion: 'D', DiscussionCategory: 'DIC', DiscussionComment: 'DC', Installation: 'II',
  Label: 'LA', Organization: 'O', Repository: 'R', User: 'U',
};

export const sameName = (a, b) => a.toLowerCase() === b.toLowerCase();

/** Emits `change` with {event, action, sender, repository, ...} for each webhook that is due. */
export class World extends EventEmitter {
  /** How far GitHub's clock is ahead of this machine's, in milliseconds. */
  clockSkew = 0;
  /** Every record that exists, by node id. */
  nodes = new Map();
  installations = [];
  webUrl = 'https://github.com';
  #accounts = new Map();
  #repositories = new Map();
  #formerNames = new Map();
  #nextId;

  constructor({ firstId = 1000 } = {}) {
    super();
    this.#nextId = BigInt(firstId);
  }

  now() {
    return Date.now() + this.clockSkew;
  }

  /** Stores a new record. Its `id` is a BigInt only where a number would not be exact. */
  create(type, fields) {
    const serial = this.#nextId++;
    const id = serial <= Number.MAX_SAFE_INTEGER ? Number(serial) : serial;
    const nodeId = `${PREFIXES[type]}_kw${Buffer.from(`${serial}`).toString('base64url')}`;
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
      installation = this.create('Installation', { owner, permissions: { ...PERMISSIONS }, suspended: false });
      this.installations.push(installation);
    }
    return installation;
  }

  /** `associations` maps logins to an `author_association` other than NONE. */
  addRepository(fullName, { categories = CATEGORIES, labels = [], installed = true, isPrivate = true, associations = {} } = {}) {
    const [ownerLogin, name] = fullName.split('/');
    const repository = this.create('Repository', {
      fullName, name, associations, isPrivate,
      owner: this.account(ownerLogin, 'Organization'),
      url: `${this.webUrl}/${fullName}`,
      installation: installed ? this.installation(ownerLogin) : null,
      hasDiscussions: true, lastNumber: 0, categories: [], labels: [], discussions: [], dispatches: [],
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

export const urlOfDiscussion = ({ repository, number }) => `${repository.url}/discussions/${number}`;
export const urlOfComment = ({ discussion, id }) => `${urlOfDiscussion(discussion)}#discussioncomment-${id}`;
export const associationOf = (repository, account) => repository.associations[account?.login] ?? 'NONE';
export const repliesTo = (comment) => comment.discussion.comments.filter((each) => each.parent === comment);

/** The names of a discussion's or a repository's labels, sorted. */
export const labelNames = ({ labels }) => labels.map((label) => label.name).sort();
