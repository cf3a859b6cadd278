# yamllint disable rule:line-length
# Runs the policy's commands on the head of each pull request, and records what happened.
# closeout-template: 2 (read by `closeout upgrade`)
name: Closeout record

on:
  pull_request:
  merge_group:

permissions: {}

# A new push cancels the recording of the head that it replaces.
concurrency:
  group: closeout-record-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  record:
    name: record
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: read # the linked issue's revision
      pull-requests: read # the pinned policy's commit, from the gate's comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          persist-credentials: false
      # Set up your language here. Install dependencies in the policy's `setup`.
      - uses: YOUR-ORG/closeout@0000000000000000000000000000000000000000 # your copy of Closeout, and its commit
