// Discussion search: words, quoted phrases and the common qualifiers.
import { sameName } from './world.js';

const RESULT_LIMIT = 1000;

const ownedBy = ({ repository }, login) => sameName(repository.owner.login, login);

// Several of these widen a search, as on GitHub, where all other terms narrow it.
const SCOPES = { repo: ({ repository }, name) => sameName(repository.fullName, name), org: ownedBy, user: ownedBy };

const FILTERS = {
  author: ({ author }, login) => sameName(author.login, login.replace(/^app\/(.*)/, '$1[bot]')),
  category: ({ category }, name) => sameName(category.name, name),
  label: ({ labels }, name) => labels.some((label) => sameName(label.name, name)),
  is: ({ closedAt, answer, locked }, state) => (
    { open: !closedAt, closed: closedAt, answered: answer, unanswered: !answer, locked, unlocked: !locked }[state]
  ),
};

function parseTerms(query) {
  return [...query.matchAll(/(-)?(?:(\w+):)?(?:"([^"]*)"|(\S+))/g)].map(([, minus, key, phrase, word]) => (
    { negated: Boolean(minus), key: key?.toLowerCase(), value: phrase ?? word }
  ));
}

function textOf({ title, body, comments }, places) {
  const parts = { title, body, comments: comments.map((comment) => comment.body).join('\n') };
  return (places.length > 0 ? places : Object.keys(parts)).map((place) => parts[place]).join('\n').toLowerCase();
}

export function search(discussions, query) {
  const terms = parseTerms(query);
  const places = terms.filter(({ key }) => key === 'in').flatMap(({ value }) => value.split(','));
  const scopes = terms.filter(({ key, negated }) => SCOPES[key] && !negated);
  const conditions = terms.filter((term) => !scopes.includes(term) && !['in', 'sort'].includes(term.key));
  const holds = (discussion, { negated, key, value }) => {
    const test = SCOPES[key] ?? FILTERS[key];
    const words = (key ? `${key}:${value}` : value).toLowerCase();
    return negated !== Boolean(test ? test(discussion, value) : textOf(discussion, places).includes(words));
  };
  const newestFirst = terms.some(({ key, value }) => key === 'sort' && value === 'created-desc');
  return (newestFirst ? [...discussions].sort((a, b) => b.createdAt - a.createdAt || b.number - a.number) : discussions)
    .filter((discussion) => scopes.length === 0 || scopes.some((term) => holds(discussion, term)))
    .filter((discussion) => conditions.every((term) => holds(discussion, term)))
    .slice(0, RESULT_LIMIT);
}
