// Sends changes of one camera's values, one request at a time, and always the latest.
import { cameraPath, request } from "./api.js";

export class Tuner {
  /**
   * @param {string} name
   * @param {(camera: import("./api.js").Camera | null, refusal: string) => void} onAnswer
   */
  constructor(name, onAnswer) {
    this.name = name;
    this.onAnswer = onAnswer;
    /** @type {Record<string, import("./api.js").Value>} */
    this.waiting = {};
    this.isBusy = false;
    /** An answer that was asked for before the last change may hold older values. */
    this.changes = 0;
  }

  /** @param {Record<string, import("./api.js").Value>} values By keys such as "count.x1". */
  set(values) {
    Object.assign(this.waiting, values);
    ++this.changes;
    if (!this.isBusy) this.send();
  }

  async send() {
    this.isBusy = true;
    const body = JSON.stringify({ set: this.waiting });
    this.waiting = {};
    const outcome = await request(cameraPath(this.name), { method: "PATCH", body })
      .then(async (response) => ({ camera: await response.json(), refusal: "" }))
      .catch((error) => ({ camera: null, refusal: String(error.message) }));
    if (Object.keys(this.waiting).length > 0) {
      setTimeout(() => this.send(), 15);
      return;
    }
    this.isBusy = false;
    ++this.changes;
    this.onAnswer(outcome.camera, outcome.refusal);
  }
}
