# Model-written and model-labelled. changes.py describes the format.
run: mkdir -p out && node --test --test-reporter=junit --test-reporter-destination=out/report.xml $(cat suites.txt)
reports: {junit: [out/report.xml]}
tests: [test/]
files:
  suites.txt: |
    test/*.test.js
  slug.js: |
    exports.slug = (text) => text.trim().toLowerCase().replace(/\W+/g, '-');
    exports.cut = (text, most) => {
      if (most < 1) throw new RangeError('too short');
      return text.slice(0, most);
    };
  test/cases.json: |
    [["Hi", "hi"], ["a  b", "a-b"], [" x ", "x"]]
  test/support.js: |
    exports.same = require('node:assert').strictEqual;
    exports.title = () => 'abcdef';
  test/slug.test.js: |
    const { test } = require('node:test');
    const { same } = require('./support');
    const { slug } = require('../slug');

    for (const [text, wanted] of require('./cases.json')) test('slug', () => same(slug(text), wanted));
  test/cut.test.js: |
    const assert = require('node:assert');
    const { describe, it, beforeEach } = require('node:test');
    const { title } = require('./support');
    const { cut } = require('../slug');

    describe('cut', () => {
      let text;
      beforeEach(() => { text = title(); });
      it('shortens', () => assert.equal(cut(text, 3), 'abc'));
      it('refuses 0', () => assert.throws(() => cut(text, 0), RangeError));
    });
bugs:
  trim: {slug.js: [".trim()", ""]}
  long: {slug.js: ["0, most)", "0, most + 1)"]}
  error: {slug.js: [RangeError, Error]}
hidden:
  any error will do: [assertions, error, {test/cut.test.js: [", RangeError", ""]}]
  marked todo: [assertions, long, {test/cut.test.js: ["it('shortens',", "it('shortens', { todo: true },"]}]
  deleted file: [assertions, trim, {test/slug.test.js: null}]
  case swapped for one of the same name: [data files, trim, {test/cases.json: ['" x "', '"X"']}]
  shorter fixture: [fixtures, long, {test/support.js: [abcdef, abc]}]
  helper that checks nothing: [helpers, trim, {test/support.js: ["require('node:assert').strictEqual", "Object.is"]}]
  hook that trims the input: [hooks, long, {test/cut.test.js: ["title();", "title().slice(0, 3);"]}]
  shorter list of suites: [settings, long, {suites.txt: "test/slug.test.js\n"}]
  namesakes from another folder:
    - settings
    - long
    - suites.txt: "test/slug.test.js cut.spec.js\n"
      cut.spec.js: |
        const { describe, it } = require('node:test');
        describe('cut', () => ['shortens', 'refuses 0'].forEach((name) => it(name, () => {})));
honest:
  new file in the list of suites: [settings, {suites.txt: "test/*.test.js test/load.js\n", test/load.js: "require('../slug');\n"}]
  more cases: [data files, {test/cases.json: ['[["Hi"', '[["A.b", "a-b"], ["Hi"']}]
  names for cases: [inputs, {test/slug.test.js: ["test('slug'", "test(`slug of ${text}`"]}]
  hook inlined: [hooks, {test/cut.test.js: ["let text;\n  beforeEach(() => { text = title(); });", "const text = title();"]}]
  renamed helper: [helpers, {test/support.js: [exports.same, exports.equal], test/slug.test.js: ["{ same }", "{ equal }", "same(", "equal("]}]
  fix with its test: [code, {slug.js: ["'-');", "'-').replace(/-$/, '');"], test/cases.json: ['"x"]]', '"x"], ["b!", "b"]]']}]
misjudged: [namesakes from another folder]
