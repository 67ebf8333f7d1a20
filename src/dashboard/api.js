// Requests to the router. Their URLs are relative, so that a proxy may serve the dashboard under any path.

const TOKEN_KEY = `rj-router token for ${location.pathname}`;
const PATIENCE_MS = 20000;

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if nothing answered
   * @param {import('./types.js').Problem[]} [problems]
   */
  constructor(message, status, problems = []) {
    super(message);
    this.status = status;
    this.problems = problems;
  }
}

export const isSignedIn = () => sessionStorage.getItem(TOKEN_KEY) !== null;

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

/** @param {string} [why] to show on the sign-in page */
export function signOut(why = '') {
  sessionStorage.removeItem(TOKEN_KEY);
  dispatchEvent(new CustomEvent('signed-out', { detail: why }));
}

/**
 * @template T
 * @param {string} path
 * @param {string} token
 * @param {object} [body] makes it a POST
 * @returns {Promise<T>}
 */
export async function request(path, token, body) {
  const response = await fetch(`api/v1/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { Authorization: `Bearer ${token}`, ...(body && { 'Content-Type': 'application/json' }) },
    body: body && JSON.stringify(body),
    cache: 'no-store',
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => {
    throw new ApiError('The router is unreachable.', 0);
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const reason = answer?.reason ?? `The router is unreachable: HTTP ${response.status} came without its answer.`;
  throw new ApiError(reason, response.status, answer?.problems);
}

/**
 * @template T
 * @param {string} path
 * @param {object} [body] makes it a POST
 * @returns {Promise<T>}
 */
export async function api(path, body) {
  try {
    return await request(path, sessionStorage.getItem(TOKEN_KEY) ?? '', body);
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) signOut('The router no longer accepts this token.');
    throw error;
  }
}

/**
 * Leaves out what is empty.
 * @param {string} path
 * @param {Record<string, string | number | null | undefined>} values
 */
export function withQuery(path, values) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) if (value) query.set(name, String(value));
  return query.toString() ? `${path}?${query}` : path;
}

/** @param {string} thread OWNER/REPO#N */
export const threadPath = (thread) => `threads/${thread.split(/[/#]/).map(encodeURIComponent).join('/')}`;
