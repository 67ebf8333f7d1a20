// The world as one GraphQL request sees it: through its caller's rights, and perhaps a moment late.
import { Actor } from './actor.js';
import { denial, may, maySee } from './auth.js';
import { notFound, Refusal } from './errors.js';

const LAGGING = ['Discussion', 'DiscussionComment'];

const repositoryOf = (record) => (record.type === 'Repository' ? record : (record.discussion ?? record).repository);

export class View {
  /** Set once a mutation runs. Anyone can read a public repository, but only its installation can write there. */
  writes = false;
  #horizon;

  /** Posts younger than `lag` milliseconds are not found. `refuse(name)` may return a mutation's failure. */
  constructor(world, caller, { lag = 0, refuse = () => null } = {}) {
    Object.assign(this, { world, caller, refuse, actor: new Actor(world, caller.account.login) });
    this.#horizon = lag ? world.now() - lag : Infinity;
  }

  sees = (record) => {
    const repository = repositoryOf(record);
    if (repository?.isPrivate && !maySee(this.caller, repository)) return false;
    return !LAGGING.includes(record.type) || (repository.hasDiscussions && record.createdAt <= this.#horizon);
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
    if (LAGGING.includes(record.type)) this.require('discussions', 'read');
    return record;
  }

  discussions(repository) {
    this.require('discussions', 'read');
    return repository.discussions.filter(this.sees);
  }
}
