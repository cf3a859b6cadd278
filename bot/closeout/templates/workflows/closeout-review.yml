# yamllint disable rule:line-length
# Starts the reviewers of the policy's `review` items, once a pull request's commands have passed.
# It runs from the default branch and holds the model's key. Never check out or run a pull request's code here.
# closeout-template: 2 (read by `closeout upgrade`)
name: Closeout review

on: # zizmor: ignore[dangerous-triggers] (no step checks out or runs the pull request's code)
  workflow_run:
    # Name the workflows that record proof, and Closeout wake. Never name the gate: the two would loop.
    workflows: [Closeout record, Closeout wake]
    types: [completed]
  issue_comment:
    types: [created]

permissions: {}

jobs:
  review:
    name: review
    if: >-
      startsWith(github.event.workflow_run.event, 'pull_request') ||
      (github.event.issue.pull_request && contains(github.event.comment.body, '/closeout'))
    runs-on: ubuntu-latest
    timeout-minutes: 70
    # A review that is cut off can count as failed, so none is cancelled.
    concurrency:
      group: closeout-review-${{ github.event.workflow_run.head_sha || github.event.issue.number }}
      cancel-in-progress: false
    permissions:
      actions: read # the recorded evidence
      checks: read # which workflows have ended
      contents: read # the policy, and the head as data
      issues: read # linked issues
      pull-requests: read # maintainers' commands
      statuses: write # says that a review has started, and how it ended
    steps:
      # For Codex, install @openai/codex@0.177.3. With nothing checked out there is no lockfile, so name a version.
      # On Ubuntu 24.04, Codex's sandbox also needs this step:
      # - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the reviewer
        run: npm install --global @anthropic-ai/claude-code@2.1.358 # zizmor: ignore[adhoc-packages]
      - uses: YOUR-ORG/closeout@0000000000000000000000000000000000000000 # your copy of Closeout, and its commit
        with:
          mode: review
        env:
          CLOSEOUT_ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # or CLOSEOUT_OPENAI_API_KEY
