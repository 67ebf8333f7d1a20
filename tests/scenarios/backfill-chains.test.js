// Backfill of issues and pull requests, by conf/pipeline.conf.
import assert from 'node:assert/strict';
import { pipeline } from '../support/pipeline.js';
import { scenario, scenarios } from '../support/scenario.js';

scenarios('Backfill of issues and pull requests', () => {
  scenario('finds the kind of each number, and reads every page of reviews and inline comments', ...pipeline({}, async (stage) => {
    const { reviewer, withheld, admin } = stage;
    withheld(() => {
      const pull = stage.propose(stage.file());
      for (let i = 0; i < 101; i++) reviewer.account.review(pull, 'commented', { body: `Remark ${i}.` });
      reviewer.account.review(pull, 'commented', { comments: Array.from({ length: 107 }, (_, i) => ({ path: 'src/parser.c', line: i + 1, body: 'Hm.' })) });
    });
    const { json } = await admin('/api/v1/backfill/acme/plane', { method: 'POST', body: JSON.stringify({ threads: [1, 2, 3], apply: true }) });
    assert.deepEqual(json.skipped, [{ thread: 'acme/plane#3', cause: 'GitHub has no issue or pull request with the number 3' }]);
    await stage.settled();
    const count = (kind) => stage.router.decisions({ kind }).length;
    assert.deepEqual([count('pull_request_review.submitted'), count('pull_request_review_comment.created')], [102, 107]);
  }));
});
