# Does nothing but end, which starts the gate. The gate cannot run on these events itself:
# here a pull request can rewrite the workflow, and a fork's token cannot write.
name: Closeout wake

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, closed, ready_for_review, converted_to_draft]
  pull_request_review:
  pull_request_review_comment:
    types: [created, deleted]

permissions: {}

concurrency:
  group: closeout-wake-${{ github.event.pull_request.number }}
  cancel-in-progress: false

jobs:
  wake:
    name: wake
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: "true"
