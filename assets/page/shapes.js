// Lines and zones, to be dragged on the picture. Their values are in source pixels.
import { drawing } from "./dom.js";

/**
 * @typedef {number[]} Point
 * @typedef {{stage: import("./api.js").Stage, points: Point[]}} Shape
 */

/**
 * @param {Point} a
 * @param {Point} b
 */
function between(a, b) {
  return [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
}

/**
 * A line without a length runs down the middle, and a zone without corners is the whole frame.
 * @param {import("./api.js").Stage} stage
 * @param {Record<string, import("./api.js").Value>} values
 * @param {number[]} source
 * @returns {Point[]}
 */
function pointsOf(stage, values, [width, height]) {
  const numbers = stage.parameters.slice(0, stage.shape === "line" ? 4 : 1).flatMap((each) => values[each.name]).map(Number);
  const points = numbers.filter((_, i) => i % 2 === 0).map((x, i) => [x, numbers[2 * i + 1]]);
  if (stage.shape === "polygon") return points.length > 0 ? points : [[0, 0], [width, 0], [width, height], [0, height]];
  return numbers.some((number) => number !== 0) ? points : [[Math.floor(width / 2), 0], [Math.floor(width / 2), height]];
}

/** @param {Shape} shape */
function valuesOf({ stage, points }) {
  const numbers = points.flat().map(Math.round);
  const key = (/** @type {number} */ i) => `${stage.id}.${stage.parameters[i].name}`;
  return stage.shape === "polygon" ? { [key(0)]: numbers } : Object.fromEntries(numbers.map((number, i) => [key(i), number]));
}

export class Shapes {
  /** @param {import("./tuner.js").Tuner} tuner */
  constructor(tuner) {
    this.tuner = tuner;
    this.root = drawing("svg", {});
    /** @type {Shape[]} */
    this.shapes = [];
    this.toPicture = new DOMMatrix();
    this.source = [1, 1];
    this.picture = [1, 1];
    /** @type {((to: Point) => void) | null} */
    this.drag = null;
    this.lastPress = { point: [0], time: 0 };
    this.root.onpointermove = (event) => this.drag && this.drag(this.pointer(event));
    this.root.onpointerup = this.root.onpointercancel = () => (this.drag = null);
  }

  /** @param {import("./api.js").Camera} camera */
  show({ geometry, controls, chain }) {
    if (this.drag) return;
    this.shapes = [];
    if (geometry && geometry.to_picture) {
      this.toPicture = new DOMMatrix(geometry.to_picture);
      this.source = geometry.source;
      this.picture = geometry.picture;
      this.root.setAttribute("viewBox", `0 0 ${geometry.picture.join(" ")}`);
      controls.forEach((stage, i) => {
        if (["line", "polygon"].includes(stage.shape) && !stage.locked && chain.stage[i].enabled)
          this.shapes.push({ stage, points: pointsOf(stage, chain.stage[i], geometry.source) });
      });
    }
    this.draw();
  }

  /**
   * Returns where it points in the source, within the frame.
   * @param {PointerEvent} event
   */
  pointer(event) {
    const toScreen = DOMMatrix.fromMatrix(this.root.getScreenCTM() || undefined).multiply(this.toPicture);
    const { x, y } = toScreen.inverse().transformPoint({ x: event.clientX, y: event.clientY });
    return [x, y].map((value, axis) => Math.min(Math.max(value, 0), this.source[axis]));
  }

  draw() {
    const scale = Math.min(this.root.clientWidth / this.picture[0], this.root.clientHeight / this.picture[1]) || 1;
    const radius = 8 / scale;
    this.root.replaceChildren(...this.shapes.flatMap((shape) => this.partsOf(shape, radius)));
  }

  /**
   * @param {Shape} shape
   * @param {number} radius
   */
  partsOf(shape, radius) {
    const { stage, points } = shape;
    const at = (/** @type {Point} */ [x, y]) => this.toPicture.transformPoint({ x, y });
    // A grip on the frame's edge is drawn just inside it, where a finger can reach it.
    const inside = (/** @type {number} */ value, /** @type {number} */ axis) =>
      Math.min(Math.max(value, radius), this.picture[axis] - radius);
    /** @type {(name: string, point: Point, begin: (from: Point) => (to: Point) => void) => SVGElement} */
    const grip = (name, point, begin) => {
      const isCorner = points.includes(point);
      const circle = drawing("circle", {
        class: isCorner ? "grip" : "grip middle", "aria-label": `${stage.id} ${name}`,
        cx: inside(at(point).x, 0), cy: inside(at(point).y, 1), r: isCorner ? radius : 0.75 * radius,
      });
      circle.onpointerdown = (event) => this.press(event, shape, point, begin);
      return circle;
    };

    const outline = drawing("polygon", { class: "outline", points: points.map((point) => `${at(point).x},${at(point).y}`).join(" ") });
    const corners = points.map((point, i) => grip(`corner ${i + 1}`, point, () => (to) => point.splice(0, 2, ...to)));
    if (stage.shape === "line") return [outline, grip("middle", between(points[0], points[1]), (from) => this.moving(points, from)), ...corners];
    const edges = points.map((point, i) =>
      grip(`edge ${i + 1}`, between(point, points[(i + 1) % points.length]), (from) => {
        points.splice(i + 1, 0, from);
        return (to) => from.splice(0, 2, ...to);
      }));
    return [outline, ...edges, ...corners];
  }

  /**
   * Returns the drag that moves all points, as far as they stay within the frame.
   * @param {Point[]} points
   * @param {Point} from
   */
  moving(points, from) {
    const start = points.map((point) => [...point]);
    return (/** @type {Point} */ to) => {
      for (const axis of [0, 1]) {
        const places = start.map((point) => point[axis]);
        const least = Math.min(-Math.min(...places), 0), most = Math.max(this.source[axis] - Math.max(...places), 0);
        const shift = Math.min(Math.max(to[axis] - from[axis], least), most);
        points.forEach((point, i) => (point[axis] = places[i] + shift));
      }
    };
  }

  /**
   * A second press on a zone's corner removes it.
   * @param {PointerEvent} event
   * @param {Shape} shape
   * @param {Point} point
   * @param {(from: Point) => (to: Point) => void} begin
   */
  press(event, shape, point, begin) {
    const changed = () => {
      this.tuner.set(valuesOf(shape));
      this.draw();
    };
    const isSecond = String(point) === String(this.lastPress.point) && event.timeStamp - this.lastPress.time < 400;
    this.lastPress = { point: [...point], time: event.timeStamp };
    event.preventDefault();
    if (isSecond && shape.points.length > 3 && shape.points.includes(point)) {
      shape.points.splice(shape.points.indexOf(point), 1);
      changed();
      return;
    }
    const from = this.pointer(event);
    /** @type {((to: Point) => void) | null} */
    let move = null;
    this.root.setPointerCapture(event.pointerId);
    this.drag = (to) => {
      // A tap changes nothing.
      if (!move && String(to) === String(from)) return;
      move = move || begin([...from]);
      move(to);
      changed();
    };
  }
}
