// Reads [[expression, contexts]] from stdin, and prints whether GitHub's own evaluator finds each true.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const library = pathToFileURL(`${process.argv[2]}/@actions/expressions/dist/index.js`);
const { Evaluator, Lexer, Parser, data } = await import(library);

const answers = JSON.parse(readFileSync(0, "utf8")).map(([expression, contexts]) => {
  const tree = new Parser(new Lexer(`!!(${expression})`).lex().tokens, Object.keys(contexts), []).parse();
  return new Evaluator(tree, JSON.parse(JSON.stringify(contexts), data.reviver)).evaluate().value;
});
console.log(JSON.stringify(answers));
