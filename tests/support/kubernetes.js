// Checks an object against the schemas of the Kubernetes API, without a cluster.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';

const load = createRequire(import.meta.url);
const isObject = (value) => typeof value === 'object' && value !== null;

const pathsIn = (value, path) => (
  isObject(value) ? Object.entries(value).flatMap(([key, inner]) => [`${path}.${key}`, ...pathsIn(inner, `${path}.${key}`)]) : []
);

/** `value`, which takes each path that is read off `unread`. */
const watched = (value, path, unread) => (!isObject(value) ? value : new Proxy(value, {
  get(target, key) {
    unread.delete(`${path}.${String(key)}`);
    return watched(target[key], `${path}.${String(key)}`, unread);
  },
}));

/** The schemas let unknown fields pass, which the API server does not. Those are the ones that the validator never reads. */
export function assertFitsApi(object) {
  const { apiVersion, kind } = object;
  const unread = new Set(pathsIn(object, kind));
  const models = apiVersion.startsWith('gateway.') ? '@kubernetes-models/gateway-api' : 'kubernetes-models';
  const Model = load(`${models}/${apiVersion}/${kind}`)[kind];
  Model.prototype.validate.call(watched(Object.assign(new Model(), object), kind, unread));
  assert.deepEqual([...unread], [], `unknown fields: ${[...unread].join(', ')}`);
}
