# Node with cucumber-js. Save it as .acpdash/closeout.yaml on your default branch.
version: 1
retry:
  maxFailedAttemptsPerItem: 5
# These decide what `npm test` and cucumber-js run, so a change needs a maintainer's approval.
protect: [package.json, "cucumber.*", features/support/]
setup:
  - id: install
    run: npm ci
items:
  - id: tests
    kind: command
    run: npm test
    fileCommand: npm test -- {files}
  # Each scenario that the linked issue tags @bdd-<id> must pass in this report.
  - id: scenarios
    kind: command
    profile: integration
    run: npx --no-install cucumber-js --format message:cucumber.ndjson
    reports:
      cucumber: [cucumber.ndjson]
  # Each scenario that passed on the merge base must pass on this code, as the merge base wrote it.
  - id: kept
    kind: keptTests
    command: scenarios
    tests: [features/]
  # To require some scenarios of every pull request, tag them and add:
  # - {id: smoke, kind: bdd, tags: "@smoke and not @wip"}
  - id: ci
    kind: ci
  - id: review
    kind: review
  - id: threads
    kind: reviewThreads
