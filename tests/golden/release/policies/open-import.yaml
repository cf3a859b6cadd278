specVersion: "0.1"
items:
  - {id: lint, kind: command, gate: beforePR, exec: [make, lint]}
