#!/bin/sh
# Runs COMMAND in the chain's git worktree, pushes what it changed, and opens a pull request. Needs git, gh, jq and flock.
#   rj-router work --workspaces DIR -- worktree.sh COMMAND [ARGUMENT...]
set -eu
field() { jq -r ".data.$1 // empty" "$RJ_NOTICE"; }
fail() { echo "$1" && exit 1; }

[ -z "$(field pull_request.fork)" ] || fail "This agent does not work on a fork's branch."
pull_branch=$(field pull_request.branch)
branch=${pull_branch:-agent/$(field chain)}
clone=$HOME/clones/$RJ_REPOSITORY
# The chain's issue may move to another repository.
tree=$PWD/$RJ_REPOSITORY

# Jobs share the clones, so they prepare in turn.
mkdir -p "$HOME/clones"
exec 9<"$HOME/clones"
flock 9
# Standard output is the answer, so git and gh write to standard error.
[ -d "$clone" ] || gh repo clone "$RJ_REPOSITORY" "$clone" >&2
git -C "$clone" fetch --quiet --prune origin
git -C "$clone" remote set-head origin --auto >&2
git -C "$clone" worktree prune
start=$(git -C "$clone" rev-parse --verify "refs/remotes/origin/${pull_branch:-HEAD}")
[ -d "$tree" ] || git -C "$clone" worktree add --quiet --detach "$tree" "$start"
flock --unlock 9
exec 9<&-
cd "$tree"
# Somebody else may have pushed to the pull request.
[ -z "$pull_branch" ] || git merge --no-edit "$start" >&2 || { git merge --abort; fail "The branch conflicts with this agent's work."; }

"$@"

git add --all
git diff --cached --quiet || git commit --quiet --message "Work on #$RJ_NUMBER"
! git merge-base --is-ancestor HEAD "$start" || fail "No file was changed."
git push --quiet origin "HEAD:refs/heads/$branch"
[ -n "$pull_branch" ] || [ -n "$(gh pr list --head "$branch")" ] ||
    gh pr create --head "$branch" --title "$(field title)" --body "Fixes #$RJ_NUMBER" >&2
