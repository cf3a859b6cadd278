# yamllint disable rule:line-length
# Judges every open pull request that has changed, and publishes the status `closeout` and a comment.
# It runs from the default branch. Never check out or run a pull request's code here.
# closeout-template: 2 (read by `closeout upgrade`)
name: Closeout gate

on: # zizmor: ignore[dangerous-triggers] (no step checks out or runs the pull request's code)
  workflow_run:
    # Name every workflow that runs on pull requests, pushes or merge groups, or that pushes. Never name this one.
    workflows: [Closeout record, Closeout wake, Closeout schedule, Closeout review, CI]
    types: [completed]
  issue_comment:
  issues:
    types: [edited, deleted, transferred]
  status:
  check_suite:
    types: [completed]
  workflow_dispatch:

permissions: {}

jobs:
  gate:
    name: gate
    # These events change no verdict, so they take no runner:
    # - a person's new comment with no command or review, and a skipped review
    # - a push to a pull request's head, which `synchronize` announces too
    # - the end of a run on the default branch's tip. If the tip has moved, that run may have pushed unannounced.
    if: >-
      !(github.event_name == 'issue_comment' && github.event.action == 'created' &&
      github.event.comment.user.type != 'Bot' && !contains(github.event.comment.body, '/closeout') &&
      !contains(github.event.comment.body, 'Reviewed commit')) &&
      !(github.event.workflow_run.name == 'Closeout review' && github.event.workflow_run.conclusion == 'skipped') &&
      !(github.event.workflow_run.name == 'Closeout wake' && github.event.workflow_run.event == 'push' &&
      github.event.workflow_run.head_branch != github.event.repository.default_branch &&
      contains(toJSON(github.event.workflow_run.pull_requests), format('/{0}/pulls/', github.repository))) &&
      !(github.event_name == 'workflow_run' && github.event.workflow_run.head_sha == github.sha &&
      !startsWith(github.event.workflow_run.name, 'Closeout ') &&
      !startsWith(github.event.workflow_run.event, 'pull_request') &&
      (github.event.workflow_run.event != 'push' || toJSON(github.event.workflow_run.pull_requests) == '[]')) &&
      (github.event_name != 'issue_comment' || github.event.issue.pull_request) &&
      (github.event_name != 'status' || github.event.context != 'closeout')
    runs-on: ubuntu-latest
    timeout-minutes: 20
    # Runs share one stored state, so they take turns. If GitHub drops a waiting run, the next does its work.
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
