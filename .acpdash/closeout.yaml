# Closeout's own policy.
version: 1
retry:
  maxFailedAttemptsPerItem: 5
# What decides which tests run, and the action that records them.
protect: [tests/run, tests/install, "**/conftest.py", tests/features/environment.py, pyproject.toml, action.yml, action/, bot/]
items:
  - id: tests
    kind: command
    run: tests/run
    timeoutSeconds: 3600
    hint: "`tests/run --fast` finds most failures in a minute."
  # Kept tests run their command up to five times, so they use the fast part of the suite.
  - id: fast-tests
    kind: command
    run: tests/run --fast
    timeoutSeconds: 1800
    reports:
      junit: [.tools/fast-tests.xml]
  - id: kept
    kind: keptTests
    command: fast-tests
    # Not tests/run, tests/install or the lists of packages, since the head's code needs the head's.
    tests: ["tests/*/", "tests/*.py"]
  - id: ci
    kind: ci
  - id: review
    kind: review
  - id: threads
    kind: reviewThreads
