// A control for each parameter, made from the stages' own tables.
import { element } from "./dom.js";

/**
 * @typedef {import("./api.js").Value} Value
 * @typedef {import("./api.js").Parameter} Parameter
 * @typedef {{inputs: (HTMLInputElement | HTMLSelectElement)[], show: (value: Value) => void}} Control
 */

/**
 * @param {(value: Value) => void} change
 * @returns {Control}
 */
function flagControl(change) {
  const box = element("input", { type: "checkbox" });
  box.onchange = () => change(box.checked);
  return { inputs: [box], show: (value) => (box.checked = value === true) };
}

/**
 * @param {Parameter} parameter
 * @param {number | null} extent The size of the frame, for a position in it.
 * @param {(value: Value) => void} change
 * @returns {Control}
 */
function numberControl(parameter, extent, change) {
  const [low, high] = extent ? [0, extent] : parameter.slider || [Number(parameter.min), Number(parameter.max)];
  const fine = 10 ** Math.floor(Math.log10((high - low) / 100));
  const step = String(parameter.type === "integer" || extent ? 1 : Math.min(fine, 1));
  const slider = element("input", { type: "range", min: String(low), max: String(high), step });
  const field = element("input", { type: "number", step: "any" });
  slider.oninput = () => {
    field.value = slider.value;
    change(slider.valueAsNumber);
  };
  field.onchange = () => change(field.value);
  const show = (/** @type {Value} */ value) => {
    slider.value = String(value);
    if (document.activeElement !== field) field.value = String(value);
  };
  return { inputs: [slider, field], show };
}

/**
 * @param {Parameter} parameter
 * @param {(value: Value) => void} change
 * @returns {Control}
 */
function textControl(parameter, change) {
  const choices = (parameter.choices || []).map((choice) => element("option", {}, choice));
  const input = parameter.type === "choice" ? element("select", {}, ...choices) : element("input", { spellcheck: false });
  input.onchange = () => change(input.value);
  const show = (/** @type {Value} */ value) => {
    if (document.activeElement !== input) input.value = Array.isArray(value) ? value.join(" ") : String(value);
  };
  return { inputs: [input], show };
}

/** @param {Parameter} parameter */
function helpOf(parameter) {
  const unit = parameter.unit ? ` In ${parameter.unit}.` : "";
  const lock = parameter.locked ? ` Only the site's file can change it, because ${parameter.locked}.` : "";
  return parameter.help.replace(/`/g, "") + unit + lock;
}

export class Controls {
  /** @param {import("./tuner.js").Tuner} tuner */
  constructor(tuner) {
    this.tuner = tuner;
    this.root = element("div", { className: "stages" });
    this.layout = "";
    /** @type {Map<string, Control>} */
    this.controls = new Map();
  }

  /** @param {import("./api.js").Camera} camera */
  show(camera) {
    const source = camera.geometry && camera.geometry.source;
    const layout = JSON.stringify([camera.controls, source]);
    if (layout !== this.layout) {
      this.layout = layout;
      this.controls.clear();
      const explain = element("button", { onclick: () => this.root.classList.toggle("explained") }, "Show or hide the help");
      this.root.replaceChildren(...camera.controls.map((stage) => this.stage(stage, source)), explain);
    }
    for (const stage of camera.chain.stage)
      for (const [name, value] of Object.entries(stage)) {
        const control = this.controls.get(`${stage.id}.${name}`);
        if (control) control.show(value);
      }
  }

  /**
   * @param {import("./api.js").Stage} stage
   * @param {number[] | null} source
   */
  stage(stage, source) {
    const enabled = this.add(`${stage.id}.enabled`, stage.locked, flagControl);
    const rows = stage.parameters.map((parameter, i) => {
      const isPosition = ["line", "rectangle"].includes(stage.shape) && i < 4;
      const inputs = this.add(`${stage.id}.${parameter.name}`, parameter.locked, (change) => {
        if (parameter.type === "flag") return flagControl(change);
        if (parameter.type !== "number" && parameter.type !== "integer") return textControl(parameter, change);
        return numberControl(parameter, isPosition && source ? source[i % 2] : null, change);
      });
      const help = helpOf(parameter);
      return element("div", { className: "param", title: help },
        element("span", {}, parameter.name), ...inputs, element("small", { className: "dim" }, help));
    });
    const lock = stage.locked ? [element("p", { className: "dim" }, `Only the site's file can change this stage, because ${stage.locked}.`)] : [];
    const isOpen = !stage.locked && (innerWidth > 800 || stage.shape !== "none");
    return element("details", { className: "stage", open: isOpen },
      element("summary", { title: stage.help }, stage.id, ...enabled), ...lock, ...rows);
  }

  /**
   * @param {string} key
   * @param {string} lock
   * @param {(change: (value: Value) => void) => Control} make
   */
  add(key, lock, make) {
    const control = make((value) => this.tuner.set({ [key]: value }));
    this.controls.set(key, control);
    for (const input of control.inputs) {
      input.disabled = lock !== "";
      input.setAttribute("aria-label", key);
    }
    return control.inputs;
  }
}
