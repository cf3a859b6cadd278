version: 1
mode: enforce
pin: latest
revisions: strict
retry: {maxFailedAttemptsPerItem: 2, scope: candidate}
trust: [host, actions, local]
maintainers: {allowAuthor: true, users: [max], teams: [acme/core]}
agents: [{provider: aider, authors: [7], reviewers: [8]}]
protect: ["**/conftest.py", ci/]
ignore: [out/]
imports: [{path: more.yaml, as: more}]
setup: [{id: install, exec: [npm, ci], cwd: web}]
items:
  - id: tests
    kind: command
    run: make test
    parts: [linux, mac]
    fileCommand: pytest {files}
    requires: ["http://localhost:3000"]
    reports: {cucumber: [out/*.ndjson], junit: [out/*.xml]}
    redGreen: {tests: [tests/]}
    captures: ["*.png"]
    container: {dockerfile: docker/Dockerfile, memory: 2g, cpus: 1.5, services: {db: {image: postgres, env: {A: b}}}}
  - {id: smoke, kind: bdd, tags: "@smoke and not (@wip or @slow)", paths: ["src/**"]}
  - {id: review, kind: review, skill: careful, providers: [codex, human], when: "sampled:50", count: 2}
  - {id: ci, kind: ci, checks: ["build *"], ignore: [lint], exceptAuthors: ["renovate[bot]"]}
  - {id: threads, kind: reviewThreads, resolvedBy: reviewer}
  - {id: shots, kind: evidence, media: [image, link], minimum: 2}
  - {id: phone, kind: manual, hint: Try it on a phone., phase: last}
