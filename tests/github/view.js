// The world as one GraphQL request sees it: through its caller's rights, and perhaps a moment late.
import { Actor } from './actor.js';
import { denial, may, maySee } from './auth.js';
import { notFound, Refusal } from './errors.js';
import { isDiscussion, KINDS, permissionFor, threadOf } from './kinds.js';

const repositoryOf = (record) => (record.type === 'Repository' ? record : threadOf(record).repository);

function isSwitchedOn(record, { hasDiscussions, hasIssues }) {
  return isDiscussion(record) ? hasDiscussions : hasIssues || threadOf(record).type !== 'Issue';
}

export class View {
  /** Set once a mutation runs. Anyone can read a public repository, but only its installation can write there. */
  writes = false;
  #horizon;

  /** Posts and checks younger than `lag` milliseconds are not found. `refuse(name)` may return a mutation's failure. */
  constructor(world, caller, { lag = 0, refuse = () => null } = {}) {
    Object.assign(this, { world, caller, refuse, actor: new Actor(world, caller.account.login) });
    this.#horizon = lag ? world.now() - lag : Infinity;
  }

  sees = (record) => {
    const repository = repositoryOf(record);
    if (repository?.isPrivate && !maySee(this.caller, repository)) return false;
    return !permissionFor(record) || (isSwitchedOn(record, repository) && record.createdAt <= this.#horizon);
  };

  require(permission, level) {
    if (!may(this.caller, permission, level)) throw new Refusal('FORBIDDEN', denial(this.caller));
  }

  /** The record with this node id, which must be of one of `types` if any are given. */
  node(id, ...types) {
    const record = this.world.nodes.get(id);
    if (!record || !this.sees(record)) throw new Refusal('NOT_FOUND', `Could not resolve to a node with the global id of '${id}'`);
    if (types.length > 0 && !types.includes(record.type)) throw notFound(`${types[0]} node with the global id of '${id}'`);
    if (this.writes && repositoryOf(record) && !maySee(this.caller, repositoryOf(record))) throw new Refusal('FORBIDDEN', denial(this.caller));
    return this.allowed(record);
  }

  /** The record, if the caller has the permission to read it or, in a mutation, to write it. */
  allowed(record) {
    if (permissionFor(record)) this.require(permissionFor(record), this.writes ? 'write' : 'read');
    return record;
  }

  threads(repository, type) {
    this.require(KINDS[type].permission, 'read');
    return repository[KINDS[type].list].filter(this.sees);
  }
}
