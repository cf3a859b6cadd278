"""Measuring a page as a reader sees it."""

from tests.support import tools
from tests.support.browser import scrolls_sideways

_SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes[0].html}`)"""
_FAINT = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const luminance = (colours) => {
    for (const colour of colours) (pen.fillStyle = colour), pen.fillRect(0, 0, 1, 1);
    const linear = (v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) => linear(v / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (e) => (e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : ["white"]);
  const hasText = (e) => [...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim());
  return [...document.body.querySelectorAll(":not(script)")].filter(hasText).filter((e) => {
    const both = [behind(e), [...behind(e), getComputedStyle(e).color]].map((c) => luminance(c) + 0.05);
    return Math.max(...both) / Math.min(...both) < 4.5;
  }).map((e) => e.textContent);
}"""


def faint_text(page):
    """What falls short of WCAG AA's contrast of 4.5 to 1."""
    return page.evaluate(_FAINT)


def assert_accessible(page):
    """axe-core finds nothing serious, and it fits the screen: on a desktop in light, and a phone in dark."""
    unfold(page).evaluate((tools.npm_package("axe-core") / "axe.min.js").read_text())
    for width, theme in ((1280, "light"), (390, "dark")):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=theme)
        serious = page.evaluate(_SERIOUS)
        assert not serious, f"{page.url}: {serious}"
        assert not scrolls_sideways(page), page.url


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    return page
