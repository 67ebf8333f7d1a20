// GraphQL connections, paged forwards and backwards within GitHub's bounds.
import { Refusal } from './errors.js';

const PAGE_LIMIT = 100;

const cursorOf = (record) => Buffer.from(`cursor:v2:${record.nodeId ?? record.path}`).toString('base64');

function checkBounds({ first, last }, name) {
  if (first != null && last != null) {
    throw new Refusal('INVALID_PAGINATION', `Passing both \`first\` and \`last\` to paginate the \`${name}\` connection is not supported.`);
  }
  const [word, count] = first != null ? ['first', first] : ['last', last];
  if (count > PAGE_LIMIT) {
    throw new Refusal('EXCESSIVE_PAGINATION', `Requesting ${count} records on the \`${name}\` connection exceeds the \`${word}\` limit of ${PAGE_LIMIT} records.`);
  }
  if (count != null && count < 1) {
    throw new Refusal('INVALID_PAGINATION', `\`${word}\` on the \`${name}\` connection cannot be less than one.`);
  }
}

function position(records, cursor) {
  const index = records.findIndex((record) => cursorOf(record) === cursor);
  if (index < 0) throw new Refusal('INVALID_CURSOR_ARGUMENTS', `\`${cursor}\` does not appear to be a valid cursor.`);
  return index;
}

function pageOf(records, { first, last, after, before }, name) {
  if (first == null && last == null) {
    throw new Refusal('MISSING_PAGINATION_BOUNDARIES', `You must provide a \`first\` or \`last\` value to properly paginate the \`${name}\` connection.`);
  }
  let start = after == null ? 0 : position(records, after) + 1;
  let end = before == null ? records.length : position(records, before);
  if (first != null) end = Math.min(end, start + first);
  else start = Math.max(start, end - last);
  return { items: records.slice(start, end), hasPreviousPage: start > 0, hasNextPage: end < records.length };
}

/** The connection of the field `info` over `records`, each as `present` gives it. Only `totalCount` can be read without a bound. */
export function connection(records, args, { fieldName }, present = (record) => record) {
  checkBounds(args, fieldName);
  const page = () => pageOf(records, args, fieldName);
  return {
    totalCount: records.length,
    nodes: () => page().items.map(present),
    edges: () => page().items.map((node) => ({ node: () => present(node), cursor: cursorOf(node) })),
    pageInfo() {
      const { items, ...more } = page();
      const cursors = items.map(cursorOf);
      return { ...more, startCursor: cursors[0] ?? null, endCursor: cursors.at(-1) ?? null };
    },
  };
}
