// Reads {path: text} from stdin, and prints what GitHub's language service finds wrong, as a JSON list.
import { readFileSync } from "node:fs";
import { register } from "node:module";
import { pathToFileURL } from "node:url";

// The packages are written for bundlers, and import JSON without saying so.
const hook = `export const load = (url, context, next) =>
  next(url, url.endsWith(".json") ? { ...context, importAttributes: { type: "json" } } : context);`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);

const load = (path) => import(pathToFileURL(`${process.argv[2]}/${path}`));
const { validate } = await load("@actions/languageservice/dist/index.js");
const { TextDocument } = await load("vscode-languageserver-textdocument/lib/esm/main.js");

const found = [];
for (const [path, text] of Object.entries(JSON.parse(readFileSync(0, "utf8")))) {
  for (const { range, message } of await validate(TextDocument.create(`file:///${path}`, "yaml", 1, text))) {
    found.push(`${path}:${range.start.line + 1}: ${message}`);
  }
}
console.log(JSON.stringify(found));
