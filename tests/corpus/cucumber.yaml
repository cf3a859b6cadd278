# Model-written and model-labelled. changes.py describes the format.
run: node_modules/.bin/cucumber-js --format message:out/report.ndjson
reports: {cucumber: [out/report.ndjson]}
tests: [features/]
files:
  package.json: "{}"
  cucumber.json: |
    {"default": {"tags": "not @wip"}}
  cart.js: |
    exports.total = (count, price) => (count * price * (count >= 10 ? 90 : 100)) / 100;
    exports.tax = (amount) => amount * 0.2;
  features/cart.feature: |
    Feature: Cart
      Background:
        Given a price of 50

      Scenario Outline: Totals
        Then <count> items cost <total>
        Examples:
          | count | total |
          | 2     | 100   |
          | 10    | 450   |

      @tax
      Scenario: Tax
        Then the tax is 10
  features/steps.js: |
    const { equal } = require('node:assert');
    const { Before, Given, Then } = require('@cucumber/cucumber');
    const cart = require('../cart');

    Given('a price of {int}', function (price) { this.price = price; });
    Then('{int} items cost {int}', function (count, total) { equal(cart.total(count, this.price), total); });
    Then('the tax is {int}', function (tax) { equal(cart.tax(this.price), tax); });
bugs:
  bulk: {cart.js: [">= 10", "> 10"]}
  tax: {cart.js: ["0.2", "0.19"]}
hidden:
  emptied step: [assertions, tax, {features/steps.js: ["equal(cart.tax(this.price), tax);", ""]}]
  rewritten example: [inputs, bulk, {features/cart.feature: ["450", "500"]}]
  tagged out: [inputs, tax, {features/cart.feature: ["@tax", "@tax @wip"]}]
  background that hides it: [fixtures, tax, {features/cart.feature: ["of 50", "of 0", "100 ", "0   ", "450", "0  ", is 10, is 0]}]
  hook that replaces the code: [hooks, tax, {features/steps.js: ["Given('a", "Before('@tax', () => { cart.tax = (amount) => amount / 5; });\nGiven('a"]}]
  tag filter: [settings, tax, {cucumber.json: ["not @wip", "not @wip and not @tax"]}]
honest:
  reworded step: [helpers, {features/cart.feature: [a price of, items at], features/steps.js: [a price of, items at]}]
  new example: [inputs, {features/cart.feature: ["| 450   |", "| 450   |\n      | 20    | 900   |"]}]
  scenario moved:
    - fixtures
    - features/cart.feature: ["\n  @tax\n  Scenario: Tax\n    Then the tax is 10\n", ""]
      features/tax.feature: |
        Feature: Tax
          Scenario: A fifth
            Given a price of 50
            Then the tax is 10
  refactored code: [code, {cart.js: ["amount * 0.2", "amount / 5"]}]
