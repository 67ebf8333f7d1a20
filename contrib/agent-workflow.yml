# An agent in GitHub Actions. On the default branch of the repository that the agent's "dispatch" names, put this
# file in .github/workflows/, and agent.mjs, agent.graphql and your own program "work" in .github/agent/.
name: Agent

on:
  repository_dispatch:
    types: [handoff.offered]

permissions:
  contents: read
  discussions: write

# A notice can come twice, and a handoff can be offered again: one run at a time for each handoff.
concurrency: agent-${{ github.event.client_payload.data.handoff_id }}

jobs:
  answer:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The payload holds text from posts. The agent reads it from a file: never expand it in a "run" line.
      - run: node .github/agent/agent.mjs dispatch .github/agent/work
        env:
          # The run's own token speaks as github-actions[bot], and only in this repository. For discussions
          # elsewhere, store a token as DISCUSSIONS_TOKEN. Put its account in the agent's "logins".
          GITHUB_TOKEN: ${{ secrets.DISCUSSIONS_TOKEN || github.token }}
