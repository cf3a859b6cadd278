// Describes what a click or a key would set off: {labels, link, targets, options, isField, isFrame}.
(element, how) => {
  const CONTROL = "a[href], area[href], button, input, select, textarea, summary, option, [onclick], " +
    "[role=button], [role=link], [role^=menuitem], [role=option], [role=tab], [role=switch], [role=checkbox]";
  const PRESSED = ["button", "submit", "reset", "image", "checkbox", "radio", "file"];
  const isField = (node) =>
    node.isContentEditable || node.matches("textarea") || (node.matches("input") && !PRESSED.includes(node.type));
  const parent = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
  const inside = (node, pick) => {
    const inner = node?.shadowRoot && pick(node.shadowRoot);
    return inner && inner !== node ? inside(inner, pick) : node;
  };
  const labelsOf = (node) => [
    node.getAttribute("aria-label"),
    ...(node.getAttribute("aria-labelledby") ?? "").split(/\s+/)
      .map((id) => node.getRootNode().getElementById(id)?.textContent),
    isField(node) ? node.placeholder : node.matches("input") ? node.value
      : node.matches("select") ? "" : node.innerText ?? node.textContent,
    ...[...(node.labels ?? [])].map((label) => label.innerText),
    node.getAttribute("title"),
    node.getAttribute("alt"),
    ...[...node.querySelectorAll("[alt], [aria-label], title")]
      .map((part) => part.getAttribute("alt") ?? part.getAttribute("aria-label") ?? part.textContent),
  ];

  // A click lands on whatever is in the middle of the element, and a key on whatever has the focus.
  let target = inside(document.activeElement ?? element, (root) => root.activeElement);
  if (how === "click") {
    const box = element.getClientRects()[0] ?? element.getBoundingClientRect();
    const at = (root) => root.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    target = inside(at(document), at) ?? element;
  }
  const controls = [];
  for (const start of how === "click" ? [element, target] : [target]) {
    for (let node = start; node; node = parent(node)) {
      if (node.matches(CONTROL)) controls.push(node);
      else if (node.matches("label") && node.control) controls.push(node.control);
    }
  }
  if (!controls.length && target !== document.body) controls.push(target);
  // Enter in a form presses its first submit button.
  if (how === "Enter" && target.form && !target.matches("button")) {
    const buttons = [...target.getRootNode().querySelectorAll("button, input")];
    controls.push(...buttons.filter((b) => b.form === target.form && ["submit", "image"].includes(b.type)).slice(0, 1));
  }
  // The address that a link or a form's button names. Without one, it stays on the page that is already open.
  const targetOf = (node) => ["submit", "image"].includes(node.type)
    ? node.getAttribute("formaction") ?? node.form?.getAttribute("action") : node.getAttribute("href");
  return {
    labels: controls.filter((node) => how === "Enter" || !isField(node)).flatMap(labelsOf).filter((text) => text?.trim()),
    link: controls.map((node) => node.href).find((href) => typeof href === "string") ?? "",
    targets: controls.map(targetOf).filter(Boolean),
    options: target.matches("select") ? [...target.options].map((option) => option.label) : [], // A key picks one.
    isField: isField(target),
    isFrame: target.matches("iframe, frame, object, embed"),
  };
}
