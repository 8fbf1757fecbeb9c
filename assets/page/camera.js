// One camera: its live picture, its controls and its events.
import { cameraPath, getJson } from "./api.js";
import { Controls } from "./controls.js";
import { element, part, repeat } from "./dom.js";
import { eventList } from "./events.js";
import { Screen } from "./screen.js";
import { Shapes } from "./shapes.js";
import { Tuner } from "./tuner.js";

/**
 * @param {HTMLElement} main
 * @param {string} name
 * @param {AbortSignal} signal It ends this view.
 */
export function showCamera(main, name, signal) {
  const screen = new Screen(name, element("div", {}));
  const note = element("p", { className: "dim" }, "Each change acts at once, and is saved.");
  note.setAttribute("role", "status");
  /** @type {(text: string, isProblem: boolean) => void} */
  const tell = (text, isProblem) => {
    note.textContent = text;
    note.className = isProblem ? "problem" : "dim";
  };
  const tuner = new Tuner(name, (camera, refusal) => {
    tell(camera ? "Saved." : `Not changed: ${refusal}`, !camera);
    if (camera) show(camera);
  });
  const controls = new Controls(tuner);
  const shapes = new Shapes(tuner);

  /** @param {import("./api.js").Camera} camera */
  function show(camera) {
    if (camera.geometry) screen.root.style.aspectRatio = camera.geometry.picture.join(" / ");
    screen.describe(camera);
    controls.show(camera);
    shapes.show(camera);
  }

  screen.root.append(shapes.root);
  part("#place").textContent = name;
  main.append(element("div", { className: "camera" },
    element("div", { className: "live" }, screen.root, note), controls.root, eventList(name, signal)));
  repeat(signal, 30, () => screen.refresh(signal, true));
  repeat(signal, 500, async () => {
    const changes = tuner.changes;
    const camera = await getJson(cameraPath(name), signal).catch((error) => {
      if (!screen.root.dataset.state) tell(error.message, true);
      throw error;
    });
    if (tuner.isBusy || changes !== tuner.changes) screen.describe(camera);
    else show(camera);
  });
}
