// A chat's incoming webhook on loopback, with the router set to call it.
import { SampleAgent } from './agent.js';

export const CHAT_KEY = 'Zq7xWv3LmNp9RtYb2KcDf8Hj';

/**
 * Makes the body of a scenario that has `start: false`. `body` also gets `chat`, a SampleAgent, its `url`, and
 * `message(count)`, which waits for that request and resolves to its text.
 */
export const withChat = (settings, body) => async (stage) => {
  const chat = await SampleAgent.start(stage, 'chat');
  try {
    const url = `${chat.origin}/services/T0/B0/${CHAT_KEY}`;
    stage.configure({ settings: { ...settings, escalation: { chat: { url_file: stage.write('chat.url', `${url}\n`) } } } });
    await stage.router.start();
    const message = async (count) => (
      JSON.parse((await stage.router.waitFor(() => chat.requests[count - 1], `chat message ${count}`)).body).text
    );
    await body({ ...stage, chat, url, message });
  } finally {
    await chat.stop();
  }
};
