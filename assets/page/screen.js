// One camera's picture with its name, state and counts, on the wall or alone.
import { cameraPath, request } from "./api.js";
import { element, showBlob } from "./dom.js";

/** @param {import("./api.js").Count[]} counts */
function countsText(counts) {
  const texts = counts.map((count) => {
    const name = counts.length > 1 ? `${count.stage}: ` : "";
    return name + ("occupancy" in count ? `${count.occupancy} inside` : `${count.forward} forward, ${count.backward} backward`);
  });
  return texts.join(" · ");
}

export class Screen {
  /**
   * @param {string} name
   * @param {HTMLElement} root
   */
  constructor(name, root) {
    this.name = name;
    this.root = root;
    this.frame = "-1";
    this.image = element("img", { alt: `The picture of ${name}`, draggable: false });
    this.state = element("span", { className: "caption state" });
    this.counts = element("span", { className: "caption counts" });
    this.reason = element("span", { className: "caption reason" });
    root.classList.add("screen");
    root.append(this.image, element("span", { className: "caption name" }, name), this.state, this.counts, this.reason);
  }

  /** @param {import("./api.js").Summary} camera */
  describe(camera) {
    const fault = camera.covered ? "covered" : camera.frozen ? "frozen" : "";
    const trouble = camera.state === "online" ? fault : camera.state;
    const dropped = camera.dropped > 0 && this.root.clientWidth > 340 ? `, ${camera.dropped} dropped` : "";
    this.root.dataset.state = camera.state;
    this.state.textContent = trouble || `${Math.round(camera.fps)} fps${dropped}`;
    this.state.classList.toggle("problem", trouble !== "");
    this.counts.textContent = countsText(camera.counts);
    this.reason.textContent = camera.reason || "";
  }

  /**
   * Each picture is asked for once the last has come, so a slow line gives fewer of them, not older ones.
   * @param {AbortSignal} signal
   * @param {boolean} waits For a frame that has not been shown.
   */
  async refresh(signal, waits) {
    const width = Math.max(Math.round(this.root.clientWidth * Math.min(devicePixelRatio, 2)), 1);
    const after = waits ? `&after=${this.frame}` : "";
    const response = await request(`${cameraPath(this.name)}/frame.jpg?width=${width}${after}`, { signal });
    this.frame = response.headers.get("Framelane-Frame") || "-1";
    await showBlob(this.image, await response.blob());
  }
}
