// Making elements. Text only ever goes in as text, so no name can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function drawing(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** @param {string} selector */
export function part(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Shows a picture that was fetched with the token, which an address in `src` could not carry.
 * @param {HTMLImageElement} image
 * @param {Blob} blob
 */
export async function showBlob(image, blob) {
  const address = URL.createObjectURL(blob);
  image.src = address;
  await image.decode().finally(() => URL.revokeObjectURL(address));
}

/**
 * Does `work` again and again while the page is in sight, so that nothing is encoded for nobody.
 * @param {AbortSignal} signal
 * @param {number} interval The least milliseconds from one start to the next.
 * @param {() => Promise<void>} work
 */
export async function repeat(signal, interval, work) {
  while (!signal.aborted) {
    const due = pause(document.hidden ? 200 : interval);
    // The banner tells of a server that is away.
    if (!document.hidden) await work().catch(() => pause(1000));
    await due;
  }
}
