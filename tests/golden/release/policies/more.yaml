version: 1
items:
  - {id: lint, kind: command, run: make lint}
