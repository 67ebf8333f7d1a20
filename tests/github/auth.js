// Who is calling: the App by its JWT, an installation by a token minted here, or a person by a token.
import { generateKeyPairSync, randomBytes, verify } from 'node:crypto';
import { HttpError } from './errors.js';

const APP_ID = 42;
const JWT_SECONDS = 600;
const TOKEN_LIFETIME = 3_600_000;
const unauthorized = (message) => new HttpError(401, message);

/** What work on pull requests takes, and the App lacks until it is widened. */
export const CODE_PERMISSIONS = { pull_requests: 'write', checks: 'read', statuses: 'read', actions: 'read' };

let sharedKeys;

/** Making an RSA key is slow, so all stand-ins of a process have the same one. */
export function appKeys() {
  sharedKeys ??= generateKeyPairSync('rsa', { modulusLength: 2048 });
  return sharedKeys;
}

function verifiedClaims(jwt, publicKey) {
  const [, header, claims, signature] = /^([\w-]+)\.([\w-]+)\.([\w-]+)$/.exec(jwt) ?? [];
  const decode = (part) => JSON.parse(Buffer.from(part, 'base64url'));
  const genuine = signature
    && verify('sha256', Buffer.from(`${header}.${claims}`), publicKey, Buffer.from(signature, 'base64url'));
  if (!genuine || decode(header).alg !== 'RS256') throw unauthorized('A JSON web token could not be decoded');
  return decode(claims);
}

function checkTimes({ iat, exp }, now) {
  if (!Number.isInteger(iat) || iat > now) {
    throw unauthorized("'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued");
  }
  if (!Number.isInteger(exp) || exp <= now) {
    throw unauthorized("'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires");
  }
  if (exp > now + JWT_SECONDS) throw unauthorized("'Expiration time' claim ('exp') is too far in the future");
}

const credential = (headers) => /^(?:bearer|token) (\S+)$/i.exec(headers.authorization ?? '')?.[1];

export class Auth {
  /** Callers by token: {account, installation, permissions, expiresAt}. Delete one to revoke it. */
  tokens = new Map();
  tokenLength = 520;
  #world;

  constructor(world, { clientId = 'Iv23liStandIn0000042', slug = 'rj-router' }) {
    this.#world = world;
    this.app = { id: APP_ID, clientId, slug, login: `${slug}[bot]`, events: ['discussion', 'discussion_comment'], ...appKeys() };
  }

  /** Throws unless the request carries a valid JWT of the App. */
  requireApp(headers) {
    const jwt = /^bearer /i.test(headers.authorization ?? '') ? credential(headers) : '';
    const claims = verifiedClaims(jwt, this.app.publicKey);
    if (![`${this.app.id}`, this.app.clientId].includes(`${claims.iss}`)) {
      throw unauthorized("'Issuer' claim ('iss') must be an Integer");
    }
    checkTimes(claims, Math.floor(this.#world.now() / 1000));
  }

  /** The caller behind the request's token. */
  requireCaller(headers) {
    if (!headers.authorization) throw unauthorized('Requires authentication');
    const caller = this.tokens.get(credential(headers));
    if (!caller || caller.expiresAt <= this.#world.now()) throw unauthorized('Bad credentials');
    refuseSuspended(caller.installation);
    return caller;
  }

  /** `permissions` narrows the token; without it, the token has those that the installation has now. */
  mint(installation, permissions) {
    refuseSuspended(installation);
    if (permissions && !Object.entries(permissions).every(([name, level]) => grants(installation.permissions, name, level))) {
      throw new HttpError(422, 'The permissions requested are not granted to this installation.');
    }
    const part = () => randomBytes(Math.ceil(this.tokenLength / 4)).toString('base64url');
    const token = `ghs_${this.app.id}_${part()}.${part()}.${part()}`.slice(0, this.tokenLength);
    const expiresAt = this.#world.now() + TOKEN_LIFETIME;
    this.tokens.set(token, { account: this.#world.account(this.app.login), installation, permissions: permissions ?? { ...installation.permissions }, expiresAt });
    return { token, expiresAt };
  }

  /** A personal token, good for every repository. */
  personalToken(login, permissions = { discussions: 'write', issues: 'write', contents: 'write', ...CODE_PERMISSIONS }) {
    const token = `ghp_${randomBytes(18).toString('hex')}`;
    this.tokens.set(token, { account: this.#world.account(login), permissions, expiresAt: Infinity });
    return token;
  }
}

function refuseSuspended(installation) {
  if (installation?.suspended) throw new HttpError(403, 'This installation has been suspended');
}

const grants = (permissions, name, level) => permissions[name] === 'write' || permissions[name] === level;

/** Whether the repository is the caller's own. */
export const maySee = ({ installation }, repository) => !installation || installation === repository.installation;

/** A token gains no permission after it is minted, but loses one at once. */
export const may = (caller, name, level) => [caller, caller.installation].every((holder) => !holder?.permissions || grants(holder.permissions, name, level));

export const denial = ({ installation }) => `Resource not accessible by ${installation ? 'integration' : 'personal access token'}`;
