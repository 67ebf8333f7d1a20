// A Probot app that reads each post's block and stores nothing.
import { createServer } from 'node:http';
import { createNodeMiddleware, Probot } from 'probot';
import { readBlock } from './read-block.js';

const { PORT, WEBHOOK_SECRET, PRIVATE_KEY, API_URL } = process.env;
const probot = new Probot({ appId: 42, privateKey: PRIVATE_KEY, secret: WEBHOOK_SECRET, baseUrl: API_URL, logLevel: 'error' });
const middleware = await createNodeMiddleware((app) => app.on('discussion.created', readBlock), { probot, webhooksPath: '/hooks/bench' });
createServer(middleware).listen(PORT, '127.0.0.1');
