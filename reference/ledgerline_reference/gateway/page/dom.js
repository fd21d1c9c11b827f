// Small DOM helpers. Strings always become text nodes, never markup.

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** One side of a list row: a line of text, and a quieter one below. */
export function cell(className, main, aside) {
  return element(
    "span",
    { className },
    element("bdi", {}, main),
    element("small", {}, aside),
  );
}

/** Sets a section's notice. The tone is "quiet", "good", "unsure" or "bad". */
export function say(section, text, tone = "quiet") {
  const notice = section.querySelector(".notice");
  notice.textContent = text;
  notice.dataset.tone = tone;
}
