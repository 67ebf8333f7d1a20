// Bare @octokit/webhooks, reading each post's block and storing nothing.
import { createServer } from 'node:http';
import { createNodeMiddleware, Webhooks } from '@octokit/webhooks';
import { readBlock } from './read-block.js';

const webhooks = new Webhooks({ secret: process.env.WEBHOOK_SECRET });
webhooks.on(['discussion.created', 'discussion_comment.created'], readBlock);
createServer(createNodeMiddleware(webhooks, { path: '/hooks/bench' })).listen(process.env.PORT, '127.0.0.1');
