// The only ways in which text gets into the page. None of them parses it.

/** @param {string} id
 * @returns {HTMLElement} */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElement} */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {() => void} action
 * @param {...(Node | string)} children
 * @returns {HTMLElement} */
function button(action, ...children) {
  const made = element("button", "", ...children);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} id
 * @param {string} tag
 * @param {string[]} texts */
function fill(id, tag, texts) {
  byId(id).replaceChildren(...texts.map((text) => element(tag, "", text)));
}

/** For plotly.js, which takes some tags in its texts for markup.
 * @param {string} text
 * @returns {string} */
function inert(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
