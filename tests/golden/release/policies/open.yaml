specVersion: "0.1"
description: The open format.
imports: [{path: open-import.yaml, as: more}]
setup: [{id: install, exec: [npm, ci], paths: [web/]}]
items:
  - {id: tests, kind: command, gate: beforePR, exec: [make], timeoutSeconds: 60}
  - {id: review, kind: review, skill: .agents/skills/careful/SKILL.md, failOn: P2, independence: {differentModel: true}}
