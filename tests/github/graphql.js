// Validates and executes GraphQL against GitHub's published schema, so that a wrong query fails here too.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Refusal } from './errors.js';
import { mutations } from './mutations.js';
import { queries } from './queries.js';

// Outside production the library spends much of its time looking for second copies of itself.
process.env.NODE_ENV ??= 'production';
const require = createRequire(import.meta.url);
const {
  buildClientSchema, execute, getOperationAST, GraphQLError, GraphQLInt, parse, validate, getDirectiveValues,
  GraphQLIncludeDirective, GraphQLSkipDirective,
} = require('graphql');

// The schema calls database ids Int, though real ones have outgrown 32 bits.
GraphQLInt.serialize = (value) => value;

const resolvers = { ...queries, Mutation: mutations };
const documents = new Map();
let builtSchema;

/** Built on first use. The package's own entry point would build it twice over. */
function schema() {
  if (!builtSchema) {
    const file = new URL('../node_modules/@octokit/graphql-schema/schema.json', import.meta.url);
    const introspection = JSON.parse(readFileSync(file));
    builtSchema = buildClientSchema(introspection.data ?? introspection, { assumeValid: true });
  }
  return builtSchema;
}

function compile(query) {
  try {
    const document = parse(query);
    return { document, errors: validate(schema(), document) };
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
    return { errors: [error] };
  }
}

function compiled(query) {
  if (!documents.has(query)) documents.set(query, compile(query));
  return documents.get(query);
}

function fieldResolver(source, args, view, info) {
  const { parentType: { name: type }, fieldName } = info;
  const resolve = resolvers[type]?.[fieldName];
  if (resolve) return resolve(source, args, view, info);
  if (source?.[fieldName] === undefined) throw new Error(`The stand-in does not model ${type}.${fieldName}`);
  return typeof source[fieldName] === 'function' ? source[fieldName]() : source[fieldName];
}

function describeError({ originalError, path, locations, message }) {
  const type = originalError instanceof Refusal ? originalError.type : undefined;
  const extensions = type === 'FORBIDDEN' ? { saml_failure: false } : undefined;
  return { type, path, extensions, locations, message };
}

function isIncluded(selection, operation, variables) {
  const defaults = operation.variableDefinitions.map(({ variable, defaultValue }) => [variable.name.value, defaultValue?.value ?? false]);
  const values = { ...Object.fromEntries(defaults), ...variables };
  return !getDirectiveValues(GraphQLSkipDirective, selection, values)?.if
    && getDirectiveValues(GraphQLIncludeDirective, selection, values)?.if !== false;
}

/** What a request's operation is and which top-level fields it would run, without running it. */
export function outline({ query, variables, operationName }) {
  const { document, errors } = compiled(query);
  const operation = errors.length === 0 ? getOperationAST(document, operationName) : null;
  const included = operation?.selectionSet.selections.filter((each) => isIncluded(each, operation, variables)) ?? [];
  return {
    kind: operation?.operation ?? 'query',
    operation: operation?.name?.value ?? null,
    fields: included.flatMap((selection) => selection.name?.value ?? []),
  };
}

/** Resolves to {body, mistakes}: the reply, and the messages of errors that no right client would get. */
export async function run({ query, variables, operationName }, view) {
  const { document, errors: invalid } = compiled(query);
  const { data, errors = [] } = invalid.length > 0 ? { errors: invalid } : await execute({
    schema: schema(), document, operationName, variableValues: variables, contextValue: view,
    fieldResolver, typeResolver: (record) => record.type,
  });
  const described = errors.map(describeError);
  return {
    body: { data, errors: errors.length > 0 ? described : undefined },
    mistakes: errors
      .filter(({ originalError: cause }) => !(cause instanceof Refusal) || /PAGINATION/.test(cause.type ?? ''))
      .map(({ message }) => message),
  };
}
