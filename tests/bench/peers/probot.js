// A Probot app that stores nothing. It reads each post's block and, if it has a PUSH_URL, does the whole job.
import { createServer } from 'node:http';
import { createNodeMiddleware, Probot, ProbotOctokit } from 'probot';
import { followChains } from './follow-chains.js';
import { expectEcho, handOff } from './hand-off.js';
import { readBlock } from './read-block.js';

const { PORT, WEBHOOK_SECRET, PRIVATE_KEY, API_URL, PUSH_URL } = process.env;
const probot = new Probot({
  appId: 42, privateKey: PRIVATE_KEY, secret: WEBHOOK_SECRET, baseUrl: API_URL, logLevel: 'error',
  Octokit: ProbotOctokit.defaults((options) => ({ ...options, throttle: { enabled: false } })),
});
function app(events) {
  followChains(events);
  if (!PUSH_URL) {
    events.on(['discussion.created', 'discussion_comment.created'], readBlock);
    return;
  }
  events.on('discussion.created', handOff);
  events.on(['discussion.labeled', 'discussion.unlabeled', 'discussion.category_changed', 'discussion_comment.created'], expectEcho);
}
createServer(await createNodeMiddleware(app, { probot, webhooksPath: '/hooks/bench' })).listen(PORT, '127.0.0.1');
