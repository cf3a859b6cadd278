"""A change with every kind of proof, taken through the real commands."""

import base64
import shlex
import sys

from tests.support import reviewer

POLICY = """\
version: 1
retry: {maxFailedAttemptsPerItem: 1}
ignore: [out/]
items:
  - id: unit
    kind: command
    run: python -m pytest -q --color=yes -p no:cacheprovider --junitxml=out/unit.xml tests
    reports: {junit: [out/unit.xml]}
    redGreen: {tests: [tests/]}
  - id: features
    kind: command
    run: python -m behave -f closeout.behave:Messages -o out/features.ndjson
    reports: {cucumber: [out/features.ndjson]}
  - {id: e2e, kind: command, run: mkdir -p out && cp screens/* out/, captures: ["out/*.png", "out/*.webm"]}
  - {id: review, kind: review, skill: careful, providers: [codex]}
  - {id: screens, kind: evidence, media: [image, video]}
  - {id: docs, kind: command, run: make docs, paths: [docs/]}
"""
ISSUE = "# Bulk discount\n\n- [ ] Ten or more cost 10% less\n\n@bdd-full-price @bdd-bulk-discount\n"
FEATURE = """\
Feature: Bulk discount
  @bdd-full-price
  Scenario: A few items cost the full price
    When I buy 2 items at 50
    Then I pay 100

  @bdd-bulk-discount
  Scenario: Ten items cost less
    When I buy 10 items at 50
    Then I pay 450
    And I get a receipt
"""
STEPS = """\
from behave import step
import cart

@step("I buy {count:d} items at {price:d}")
def buy(context, count, price):
    context.total = cart.total(count, price)

@step("I pay {total:d}")
def pay(context, total):
    assert context.total == total, f"expected {total}, but the total is {context.total}"

@step("I get a receipt")
def receipt(context):
    pass
"""
TEST = "from cart import total\n\n\ndef test_a_dozen_cost_less():\n    assert total(12, 50) == 540\n"
NOTES = "# What I checked\n\nThe discount shows as **its own line** in the cart.\n\n- Firefox\n- Safari\n"
_SCREEN = """\
<body style="margin:0;font:20px sans-serif;background:#fbf8f3;color:#2b2620">
<div style="background:#27443b;color:#fff;padding:18px 40px;font-weight:bold">Corner Shop</div>
<div style="padding:10px 40px;line-height:2"><h2>{}</h2>
12 notebooks at 50<br>Bulk discount: -60<hr><b>Total: 540</b>
"""
_RECORD = """async () => {
  const canvas = Object.assign(document.createElement("canvas"), {width: 320, height: 200});
  const recorder = new MediaRecorder(canvas.captureStream(), {mimeType: "video/webm"});
  const recorded = new Promise((done) => (recorder.ondataavailable = (event) => done(event.data)));
  recorder.start();
  for (let frame = 0; frame < 15; frame++) {
    const pen = canvas.getContext("2d");
    pen.fillStyle = "#27443b";
    pen.fillRect(0, 0, 320, 200 - frame);
    await new Promise((done) => setTimeout(done, 60));
  }
  recorder.stop();
  return btoa(String.fromCharCode(...new Uint8Array(await (await recorded).arrayBuffer())));
}"""


def screens(page):
    """Two pictures and a video, made by that browser page."""
    files = {}
    page.set_viewport_size({"width": 640, "height": 400})
    for name in ("Cart", "Checkout"):
        page.set_content(_SCREEN.format(name))
        files[f"screens/{name.lower()}.png"] = page.screenshot()
    return files | {"screens/checkout.webm": base64.b64decode(page.evaluate(_RECORD))}


def build(project, closeout, monkeypatch, folder, screens):
    start = {
        ".acpdash/closeout.yaml": POLICY,
        ".agents/skills/careful/SKILL.md": "Check the totals.",
        "pytest.ini": "",
        "issue.md": ISSUE,
        "cart.py": _cart("count * price"),
        "features/steps/cart_steps.py": STEPS,
    }
    monkeypatch.setenv("PATH", sys.executable.rpartition("/")[0], prepend=":")
    repo = project(files=start)
    repo.git("branch", "--move", "bulk-discount")
    (folder / "notes.md").write_text(NOTES)

    change = {"cart.py": _cart("count * price * 9 // 10"), "features/cart.feature": FEATURE}
    repo.commit({**change, "tests/test_cart.py": TEST, **screens})
    closeout("run", "features", "--issue", "issue.md")
    closeout("retry", "features", "--feedback", "Small orders must keep the full price.")

    repo.commit({"cart.py": _cart("count * price * (9 if count > 10 else 10) // 10")})
    closeout("run")
    answer = {
        "findings": [reviewer.finding("P1", "cart.py:2", "Exactly ten items get no discount.")],
        "criteria": [
            reviewer.criterion(status="not_met") | {"explanation": "The limit is `> 10`, not `>= 10`."},
            reviewer.criterion("c2"),
            reviewer.criterion("c3", "not_met"),
        ],
    }
    monkeypatch.setenv("CLOSEOUT_REVIEWER_CODEX", shlex.join(reviewer.command(answer)))
    assert closeout("review").status == 1
    closeout("proof", "add", folder / "notes.md", "https://ci.example.invalid/builds/4182")
    closeout("proof", "preview", "http://localhost:3000/cart")
    return repo


def _cart(formula):
    return f"def total(count, price):\n    return {formula}\n"
