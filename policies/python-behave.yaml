# Python with pytest and behave. Save it as .acpdash/closeout.yaml on your default branch.
version: 1
retry:
  maxFailedAttemptsPerItem: 5
# These decide which tests run, so a change to one needs a maintainer's approval.
protect: ["**/conftest.py", pyproject.toml, behave.ini, features/environment.py]
setup:
  # The dev extra should hold pytest, behave and closeout-bot, which has the formatter.
  - id: install
    run: python -m pip install -e ".[dev]"
items:
  - id: tests
    kind: command
    run: python -m pytest --junitxml=pytest.xml
    fileCommand: python -m pytest {files}
    reports:
      junit: [pytest.xml]
  # Each test that passed on the merge base must pass on this code, as the merge base wrote it.
  - id: kept-tests
    kind: keptTests
    command: tests
    tests: [tests/, "**/conftest.py"]
  # Each scenario that the linked issue tags @bdd-<id> must pass in this report.
  - id: scenarios
    kind: command
    profile: integration
    run: python -m behave -f closeout.behave:Messages -o behave.ndjson -f progress
    reports:
      cucumber: [behave.ndjson]
  - id: kept-scenarios
    kind: keptTests
    command: scenarios
    tests: [features/]
  - id: ci
    kind: ci
  - id: review
    kind: review
  - id: threads
    kind: reviewThreads
