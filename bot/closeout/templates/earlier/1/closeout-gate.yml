# Judges every open pull request that has changed, and publishes the status `closeout` and a comment.
# It runs from the default branch. Never check out or run a pull request's code here.
name: Closeout gate

on: # zizmor: ignore[dangerous-triggers] (no step checks out or runs the pull request's code)
  workflow_run:
    # Name every workflow that runs on pull requests, pushes or merge groups, but never this one.
    workflows: [Closeout record, Closeout wake, Closeout review, CI]
    types: [completed]
  issue_comment:
  issues:
    types: [edited, deleted, transferred]
  status:
  check_suite:
    types: [completed]
  schedule:
    - cron: "23 * * * *" # for what starts no workflow, such as a resolved thread
  workflow_dispatch:

permissions: {}

jobs:
  gate:
    name: gate
    if: >-
      (github.event_name != 'issue_comment' || github.event.issue.pull_request) &&
      (github.event_name != 'status' || github.event.context != 'closeout')
    runs-on: ubuntu-latest
    timeout-minutes: 20
    # One run at a time holds the ledgers. GitHub drops waiting runs; the next one catches up for them.
    concurrency:
      group: closeout-gate
      cancel-in-progress: false
    permissions:
      actions: read # bundles, and the gate's own artifact
      checks: read # CI
      contents: read # the policy
      issues: read # linked issues
      pull-requests: write # the comment, and reactions to commands
      statuses: write # the verdict
    steps:
      - uses: YOUR-ORG/closeout@0000000000000000000000000000000000000000 # your copy of Closeout, and its commit
        with:
          mode: gate
