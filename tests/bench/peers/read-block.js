/** The least that a router does with a post: find its block and parse it. */
export function readBlock({ payload }) {
  return JSON.parse(/<!-- rj-meta([^]*?)-->/.exec((payload.comment ?? payload.discussion).body)[1]);
}
