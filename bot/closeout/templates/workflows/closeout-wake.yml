# yamllint disable rule:line-length
# An empty workflow whose end starts closeout-gate.yml. The gate cannot run on these events itself:
# on them a pull request can rewrite the workflow, and a fork's token cannot write a status.
# closeout-template: 2 (read by `closeout upgrade`)
name: Closeout wake

on: # zizmor: ignore[concurrency-limits] (the only job is always skipped)
  pull_request:
    types:
      - opened
      - reopened
      - synchronize
      - edited
      - closed
      - ready_for_review
      - converted_to_draft
  pull_request_review:
  pull_request_review_comment:
    types: [created, deleted]
  push:
    # Any branch can be a base, and a push there can change its pull requests' policy or diff.
    branches: ["**", "!gh-readonly-queue/**"]

permissions: {}

jobs:
  wake:
    name: wake
    # Always skipped. That uses no minutes, and the workflow's end still starts the gate.
    if: github.event_name == 'never'
    runs-on: ubuntu-latest
    steps:
      - run: "true"
