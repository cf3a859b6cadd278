// Keeps typed text, follows running logs, and brings in a new verdict without losing the reader's place.
let { url, version } = document.currentScript.dataset;
let heldBack; // The newer version that waits for a reload.
const all = (selector) => [...document.querySelectorAll(selector)];
const keyOf = (node) => node.id || node.dataset?.key;
const topOf = (element) => element.getBoundingClientRect().top;

const draftKey = (form) => `${form.proof.value} ${form.action} ${form.item.value}`;
addEventListener("input", ({ target }) => target.name === "feedback" && sessionStorage.setItem(draftKey(target.form), target.value));
addEventListener("submit", ({ target }) => target.feedback && sessionStorage.removeItem(draftKey(target)));

// Makes `old` like `fresh`. Its elements stay, and with them open folds, scrolling and playing videos.
function patch(old, fresh, keyed) {
  if (old.isEqualNode(fresh)) return old;
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const spare = [...old.children].filter((child) => !keyOf(child));
  const children = [...fresh.childNodes].map((node) => {
    if (!node.tagName) return node;
    const key = keyOf(node), known = keyed.get(key);
    keyed.delete(key);
    const alike = key ? -1 : spare.findIndex((each) => each.tagName === node.tagName && each.className === node.className);
    return patch(known ?? (alike < 0 ? document.importNode(node) : spare.splice(alike, 1)[0]), node, keyed);
  });
  for (const child of [...old.childNodes]) if (!children.includes(child)) child.remove();
  children.forEach((child, n) => old.childNodes[n] === child || old.insertBefore(child, old.childNodes[n]));
  return old;
}

// Whether a form on this page would come to stand for another head or state. Its next click would approve that unseen.
function rebindsForm(fresh) {
  const differ = (a, b) => a.item.value === b.item.value && (a.head.value !== b.head.value || a.state.value !== b.state.value);
  return [...fresh.querySelectorAll("main form")].some((form) => all("main form").some((old) => differ(old, form)));
}

function refresh(fresh) {
  const marked = all("main [id], main [data-key]"), focused = document.activeElement;
  const inUse = all("details[open], video").filter((each) => !each.paused && each.checkVisibility());
  const places = marked.filter((each) => each.checkVisibility()).map((each) => [each, topOf(each)]);
  places.sort((a, b) => Math.abs(a[1]) - Math.abs(b[1]));
  const keyed = new Map(marked.map((each) => [keyOf(each), each])), wasScrolled = scrollY > 0;
  for (const part of ["main", "footer"]) patch(document.querySelector(part), fresh.querySelector(part), keyed);
  for (const fold of all("details")) fold.open ||= inUse.some((each) => fold.contains(each));
  focused.focus({ preventScroll: true });
  const place = places.find(([each]) => each.isConnected && each.checkVisibility());
  if (place && wasScrolled) scrollBy(0, topOf(place[0]) - place[1]);
  document.title = fresh.title;
  ({ url, version } = fresh.querySelector("script")?.dataset ?? {});
}

function follow(log, text = log.textContent) {
  const following = !log.isFollowed || log.scrollHeight - log.scrollTop - log.clientHeight < 24;
  log.isFollowed = true;
  if (log.textContent !== text) log.textContent = text;
  if (following) log.scrollTop = log.scrollHeight;
}

async function get(address) {
  const response = await fetch(address, { cache: "no-store", signal: AbortSignal.timeout(20000) });
  if (!response.ok) throw new Error(response.status);
  return response;
}

async function poll() {
  const update = await (await get(url)).json();
  const isNew = update.version !== version, isTyping = all("textarea").some((field) => field.value);
  if (isNew && !isTyping && update.version !== heldBack) {
    const fresh = new DOMParser().parseFromString(await (await get(location.href)).text(), "text/html");
    if (rebindsForm(fresh)) heldBack = update.version;
    else refresh(fresh);
  }
  document.getElementById("outdated").hidden = !(isNew && (isTyping || update.version === heldBack));
  for (const { id, text } of update.logs) all(`#live-${id}`).forEach((log) => follow(log, text));
}

(async () => {
  all("pre.live").forEach((log) => follow(log));
  while (url) {
    await new Promise((wake) => setTimeout(wake, all("pre.live").length ? 1500 : 5000));
    if (!document.hidden) document.getElementById("stopped").hidden = await poll().then(() => true, () => false);
  }
})();
for (const field of all("textarea")) field.value ||= sessionStorage.getItem(draftKey(field.form)) ?? "";
