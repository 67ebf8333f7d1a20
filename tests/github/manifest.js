// The manifest flow: what a person's browser does with a form, and the endpoint that trades its code for the App.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { HttpError } from './errors.js';
import { EVENT_PERMISSIONS } from './kinds.js';
import { accountPayload } from './payloads.js';

const CODE_LIFETIME = 3_600_000;
const KEYS = ['name', 'url', 'hook_attributes', 'redirect_url', 'description', 'public', 'default_events', 'default_permissions'];

/** By stand-in, the registrations whose code is unspent. */
const unspent = new WeakMap();

const unescaped = (attribute) => attribute.replaceAll('&#34;', '"').replaceAll('&amp;', '&');

/** The {action, manifest} that the page at a data: URL would post. */
export function readForm(pageUrl) {
  const page = Buffer.from(/^data:text\/html;base64,(.*)$/.exec(pageUrl)[1], 'base64').toString();
  return {
    action: new URL(unescaped(/<form method="post" action="([^"]*)">/.exec(page)[1])),
    manifest: JSON.parse(unescaped(/name="manifest" value="([^"]*)">/.exec(page)[1])),
  };
}

/** `login` submits the page's form and confirms. Returns {manifest, secret, redirect}. */
export function registerApp(github, pageUrl, login, { secret = randomBytes(20).toString('hex') } = {}) {
  const { action, manifest } = readForm(pageUrl);
  assert.equal(action.origin, github.origin);
  const [, org] = /^(?:\/organizations\/([\w-]+))?\/settings\/apps\/new$/.exec(action.pathname);
  assert.deepEqual(Object.keys(manifest).filter((key) => !KEYS.includes(key)), []);
  assert.ok(URL.canParse(manifest.url) && URL.canParse(manifest.hook_attributes.url));
  assert.deepEqual(manifest.default_events.filter((event) => !manifest.default_permissions[EVENT_PERMISSIONS[event]]), [], 'events without their permission');

  const code = randomBytes(20).toString('hex');
  const owner = org ? github.world.account(org, 'Organization') : github.world.account(login);
  if (!unspent.has(github)) unspent.set(github, new Map());
  unspent.get(github).set(code, { owner, secret, expiresAt: github.world.now() + CODE_LIFETIME });
  const redirect = new URL(manifest.redirect_url);
  redirect.search = new URLSearchParams({ code, state: action.searchParams.get('state') });
  return { manifest, secret, redirect };
}

export function convertManifest(github, _, code) {
  const registration = unspent.get(github)?.get(code);
  if (!registration || registration.expiresAt <= github.world.now()) throw new HttpError(404, 'Not Found');
  unspent.get(github).delete(code);
  const { id, slug, clientId } = github.auth.app;
  const body = {
    id, slug, name: slug, client_id: clientId, client_secret: randomBytes(20).toString('hex'),
    owner: accountPayload(registration.owner), html_url: `${github.origin}/apps/${slug}`,
    pem: github.privateKey, webhook_secret: registration.secret,
  };
  return { status: 201, body };
}
