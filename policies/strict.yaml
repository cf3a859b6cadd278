# For code that agents write. Save it as .acpdash/closeout.yaml on your default branch.
version: 1
# A revised issue makes all proof stale.
revisions: strict
# After three failures the agent must stop and get a maintainer's feedback.
retry:
  maxFailedAttemptsPerItem: 3
# The tests are the pull request's own code, so guard what selects and configures them.
protect: [Makefile, "**/conftest.py", pyproject.toml, AGENTS.md, CLAUDE.md]
items:
  - id: lint
    kind: command
    run: make lint
    timeoutSeconds: 300
  - id: tests
    kind: command
    run: python -m pytest --junitxml=pytest.xml
    reports:
      junit: [pytest.xml]
  # Each test that passed on the merge base must pass on this code, as the merge base wrote it.
  - id: kept
    kind: keptTests
    command: tests
    tests: [tests/, "**/conftest.py"]
  # A change to the source needs a test that fails without it.
  - id: regression-test
    kind: command
    paths: [src/]
    run: python -m pytest --junitxml=regression.xml
    reports:
      junit: [regression.xml]
    redGreen:
      tests: [tests/]
  # A provider other than the one that wrote the code must find nothing at P2 or worse.
  - id: independent-review
    kind: review
    providers: [codex, claude, copilot]
    differentProvider: true
    failOn: P2
  - id: maintainer-review
    kind: review
    allowContributors: false
  - id: ci
    kind: ci
  # The author cannot resolve a reviewer's thread.
  - id: threads
    kind: reviewThreads
    resolvedBy: reviewer
