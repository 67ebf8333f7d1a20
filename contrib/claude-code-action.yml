# For .github/workflows/ on the default branch. It starts Claude when the router's comment mentions it.
name: Claude

on:
  issue_comment:
    types: [created]

permissions:
  contents: write
  issues: write
  pull-requests: write
  id-token: write

jobs:
  claude:
    # Put your App's name here and in allowed_bots.
    if: github.event.comment.user.login == 'rj-router[bot]' && contains(github.event.comment.body, '@claude')
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: anthropics/claude-code-action@v1
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          # The action refuses a bot that is not listed. Never write "*": any App could then start it.
          allowed_bots: rj-router[bot]
