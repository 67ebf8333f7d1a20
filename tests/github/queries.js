// What each readable GraphQL field returns, by type, as (record, arguments, view, info).
// A field that is not listed here is read from the record's property of the same name.
import { notFound } from './errors.js';
import { timestamp } from './json.js';
import { connection } from './paging.js';
import { search } from './search.js';
import { associationOf, repliesTo, urlOfComment, urlOfDiscussion } from './world.js';

const paged = (list) => (record, args, view, info) => connection(list(record, args, view).filter(view.sees), args, info);
const time = (property) => (record) => timestamp(record[property]);

function found(record, what) {
  if (!record) throw notFound(what);
  return record;
}

function ordered(records, { field, direction }) {
  const key = { CREATED_AT: 'createdAt', UPDATED_AT: 'updatedAt', NAME: 'name' }[field];
  const ascending = [...records].sort((a, b) => (a[key] > b[key]) - (a[key] < b[key]));
  return direction === 'DESC' ? ascending.reverse() : ascending;
}

const labels = paged((owner, { query, orderBy }) => {
  const matches = ({ name, description }) => `${name}\n${description ?? ''}`.toLowerCase().includes(query.toLowerCase());
  const chosen = query ? owner.labels.filter(matches) : owner.labels;
  return orderBy ? ordered(chosen, orderBy) : chosen;
});

const node = {
  id: (record) => record.nodeId,
  databaseId: (record) => record.id,
  createdAt: time('createdAt'),
  updatedAt: time('updatedAt'),
};

const account = { ...node, url: ({ login }, _, { world }) => `${world.webUrl}/${login}` };

const post = {
  ...node,
  authorAssociation: (record) => associationOf((record.discussion ?? record).repository, record.author),
  lastEditedAt: time('editedAt'),
};

export const queries = {
  Query: {
    // The viewer is always typed User, so an App keeps its "[bot]" here and only here.
    viewer: (_, __, { caller }) => caller.account,
    node: (_, { id }, view) => view.node(id),
    nodes: (_, { ids }, view) => ids.map(async (id) => view.node(id)),
    repository(_, { owner, name }, view) {
      const repository = view.world.repository(`${owner}/${name}`);
      return found(repository && view.sees(repository) && repository, `a Repository with the name '${owner}/${name}'`);
    },
    search(_, args, view, info) {
      const searched = args.type === 'DISCUSSION' ? view.world.repositories : [];
      const results = search(searched.flatMap((repository) => view.discussions(repository)), args.query);
      return { ...connection(results, args, info), discussionCount: results.length };
    },
  },
  User: account,
  Organization: account,
  Bot: { ...account, login: ({ login }) => login.replace(/\[bot\]$/, '') },
  Repository: {
    ...node,
    labels,
    nameWithOwner: ({ fullName }) => fullName,
    hasDiscussionsEnabled: ({ hasDiscussions }) => hasDiscussions,
    discussionCategories: paged(({ categories, hasDiscussions }) => (hasDiscussions ? categories : [])),
    discussion: (repository, { number }, view) => (
      found(view.discussions(repository).find((each) => each.number === number), `a Discussion with the number of ${number}`)
    ),
    discussions: paged((repository, { categoryId, states, answered, orderBy }, view) => (
      ordered(view.discussions(repository), orderBy)
        .filter(({ category }) => categoryId == null || category.nodeId === categoryId)
        .filter(({ closedAt }) => !states?.length || states.includes(closedAt ? 'CLOSED' : 'OPEN'))
        .filter(({ answer }) => answered == null || answered === Boolean(answer))
    )),
  },
  Label: node,
  DiscussionCategory: {
    ...node,
    isAnswerable: ({ answerable }) => answerable,
    description: ({ name }) => `Discussions in ${name}`,
    emoji: () => ':speech_balloon:',
  },
  Discussion: {
    ...post,
    labels,
    url: urlOfDiscussion,
    closed: ({ closedAt }) => closedAt !== null,
    closedAt: time('closedAt'),
    stateReason: ({ stateReason }) => stateReason?.toUpperCase() ?? null,
    comments: paged(({ comments }) => comments.filter(({ parent }) => !parent)),
  },
  DiscussionComment: {
    ...post,
    url: urlOfComment,
    deletedAt: time('deletedAt'),
    isAnswer: (comment) => comment.discussion.answer === comment,
    replyTo: ({ parent }) => parent,
    replies: paged(repliesTo),
  },
};
