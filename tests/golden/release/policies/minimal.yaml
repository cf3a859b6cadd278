# The smallest useful policy. Save it as .acpdash/closeout.yaml on your default branch.
version: 1
items:
  # Only a recorded run on the pull request's head commit satisfies this.
  - id: tests
    kind: command
    run: make test
  # Every other check on the head commit must be complete, and none failed.
  - id: ci
    kind: ci
  - id: threads
    kind: reviewThreads
