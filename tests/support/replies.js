// For scenarios that follow the router's reply on its way to the stand-in.
export const ROUTER = 'rj-router[bot]';
export const isComment = ({ mutations }) => mutations.includes('addDiscussionComment');
export const isSearch = ({ operation }) => operation === 'LatestComments';
export const sent = ({ requests }, name) => requests.flatMap(({ mutations }) => mutations).filter((each) => each === name).length;

/** The echo of a comment would settle the matter, so the router is left to find out by itself. */
export const holdEchoes = ({ webhooks }) => webhooks.hold(({ payload }) => payload.sender.login === ROUTER);

/** Holds the next matching request at GitHub's door, until `open()`. */
export function gate({ faults }, when) {
  let open;
  const fault = faults.inject('wait', { when, until: new Promise((resolve) => (open = resolve)) });
  return { open, reached: () => fault.hits > 0 };
}
