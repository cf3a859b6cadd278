# The smallest useful policy. Save it as .acpdash/closeout.yaml on your default branch.
version: 1
items:
  # Only a recorded run on the pull request's head commit satisfies this.
  - id: tests
    kind: command
    run: make test
    # Have your test runner write this file.
    reports:
      junit: [out/junit.xml]
  # Each test that passed on the merge base must pass on this code, as the merge base wrote it.
  - id: kept
    kind: keptTests
    command: tests
    tests: [tests/]
  # Every other check on the head commit must be complete, and none failed.
  - id: ci
    kind: ci
  - id: threads
    kind: reviewThreads
