# Several projects in one repository. Save it as .acpdash/closeout.yaml on your default branch.
# An item with `paths` is skipped when the pull request changes no matching file, so list
# everything that the project depends on.
version: 1
retry:
  maxFailedAttemptsPerItem: 5
protect: ["**/Makefile", web/package.json]
# A team can keep its items in its own file. Their ids become api/<id>.
# imports:
#   - {path: services/api/closeout.yaml, as: api}
items:
  - id: api-tests
    kind: command
    paths: [services/api/, libs/]
    cwd: services/api
    run: make test
    # Have the test runner write this file. Patterns start at the repository's root.
    reports:
      junit: [services/api/out/junit.xml]
  # Each test that passed on the merge base must pass on this code, as the merge base wrote it.
  - id: api-kept
    kind: keptTests
    paths: [services/api/, libs/]
    command: api-tests
    tests: [services/api/tests/]
  - id: web-tests
    kind: command
    paths: [web/, libs/]
    cwd: web
    run: npm ci && npm test
  - id: migration-plan
    kind: manual
    paths: ["services/*/migrations/"]
    hint: Check that the migration can run while the previous release is still serving.
  - id: ci
    kind: ci
  - id: review
    kind: review
  - id: threads
    kind: reviewThreads
