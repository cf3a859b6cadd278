// Prints what @cucumber/query makes of a stream: node query.mjs NODE_MODULES FILE
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'

const [modules, file] = process.argv.slice(2)
const { Query } = await import(pathToFileURL(createRequire(`${modules}/`).resolve('@cucumber/query')))
const query = new Query()
for (const line of readFileSync(file, 'utf8').trim().split('\n')) query.update(JSON.parse(line))

const last = new Map(query.findAllTestCaseStarted().map((started) => [query.findPickleBy(started).id, started]))
const state = ({ id }) =>
  last.has(id) ? (query.findMostSevereTestStepResultBy(last.get(id))?.status.toLowerCase() ?? 'empty') : 'not_run'
const states = Object.fromEntries(query.findAllPickles().map((pickle) => [pickle.name, state(pickle)]))
console.log(JSON.stringify({ success: query.findTestRunFinished()?.success ?? false, states }))
