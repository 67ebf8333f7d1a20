// Runs the stand-in alone, and prints as one JSON line what a client needs to reach it:
//
//   node tests/github/main.js [--port N] [--enterprise] [--repository OWNER/NAME]... [--hook URL --secret TEXT]
//
// Each repository starts with one discussion. `token` is a personal token of octocat.
import { parseArgs } from 'node:util';
import { GitHub } from './index.js';
import { stringify } from './json.js';

const { values } = parseArgs({
  options: {
    port: { type: 'string', default: '0' },
    enterprise: { type: 'boolean' },
    repository: { type: 'string', multiple: true, default: ['acme/plane'] },
    hook: { type: 'string' },
    secret: { type: 'string' },
  },
});

const github = await GitHub.start({ port: Number(values.port), enterprise: values.enterprise });

const repositories = values.repository.map((name) => {
  const repository = github.addRepository(name);
  const discussion = github.as('octocat').createDiscussion(repository, { title: 'Welcome', body: 'Say hello.' });
  return { name, node_id: repository.nodeId, installation_id: repository.installation.id, discussion_node_id: discussion.nodeId };
});
if (values.hook) github.webhooks.add({ url: values.hook, secret: values.secret });

const { id, login } = github.auth.app;
const token = github.auth.personalToken('octocat');
console.log(stringify({ url: github.url, app_id: `${id}`, login, private_key: github.privateKey, token, repositories }));
