version: 1
imports:
  - {repository: acme/rules, path: more.yaml, ref: v1, as: rules}
  - {repository: acme/other, path: more.yaml, as: other}
protect: [{path: package.json, keys: [scripts, "**.jest"]}]
items:
  - {id: tests, kind: command, run: make test, reports: {junit: [out.xml]}, fileCommand: "pytest {files}"}
  - {id: kept, kind: keptTests, command: tests, tests: [tests/]}
  - {id: walk, kind: browser, cases: ["*.feature"], url: "http://localhost:3000"}
