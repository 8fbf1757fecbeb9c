// The list of events, with their snapshots and clips.
import { getBlob, getJson } from "./api.js";
import { element, repeat, showBlob } from "./dom.js";

/** @typedef {import("./api.js").SceneEvent} SceneEvent */

const pageSize = 24;
const secondsBefore = 3;
const types = ["crossing", "enter", "leave", "crowded", "loitering", "offline", "frozen", "covered", "overloaded"];

/** @param {SceneEvent} event */
function titleOf(event) {
  const place = event.stage && !["count", "zone"].includes(event.stage) ? `(${event.stage})` : "";
  return [event.label, event.type, event.direction, place].filter(Boolean).join(" ");
}

/** @param {SceneEvent} event */
function timeOf(event) {
  const time = new Date(event.clock);
  return time.toDateString() === new Date().toDateString() ? time.toLocaleTimeString() : time.toLocaleString();
}

/**
 * Plays its clip, or shows its snapshot.
 * @param {SceneEvent} event
 * @param {AbortSignal} signal
 */
function open(event, signal) {
  const video = element("video", { controls: true, autoplay: true, muted: true, playsInline: true, hidden: true });
  const image = element("img", { alt: "The snapshot", hidden: !event.snapshot_url });
  const note = element("span", { className: "dim" }, event.clip_url ? "Loading the clip" : "");
  const save = element("a", { download: (event.clip || "").split("/").pop(), hidden: true }, "Save the clip");
  const title = element("h2", {}, `${event.camera}: ${titleOf(event)}, ${timeOf(event)}`);
  const close = element("button", {}, "Close");
  const dialog = element("dialog", {}, video, image, element("div", {}, title, note, save, close));
  close.onclick = () => dialog.close();
  dialog.addEventListener("close", () => {
    URL.revokeObjectURL(video.src);
    dialog.remove();
  });
  signal.addEventListener("abort", () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  video.onloadeddata = () => {
    // Several events may share a long clip.
    video.currentTime = Math.max((event.clip_time || 0) - secondsBefore, 0);
    image.hidden = true;
    video.hidden = false;
    note.textContent = "";
  };
  video.onerror = () => (note.textContent = "This browser cannot play the clip, or not yet.");
  const load = async () => {
    if (event.snapshot_url) await showBlob(image, await getBlob(event.snapshot_url, signal));
    return event.clip_url ? getBlob(event.clip_url, signal) : null;
  };
  load().then((clip) => {
    if (!clip || !dialog.open) return;
    video.src = save.href = URL.createObjectURL(clip);
    save.hidden = false;
  }, (error) => (note.textContent = error.message));
}

/**
 * @param {string} camera Empty for those of all.
 * @param {AbortSignal} signal
 */
export function eventList(camera, signal) {
  const list = element("ol", {});
  const choices = types.map((type) => element("option", {}, type));
  const type = element("select", {}, element("option", { value: "" }, "all types"), ...choices);
  const empty = element("p", { className: "dim", hidden: true }, "There are none yet.");
  const older = element("button", { hidden: true }, "Older events");
  type.setAttribute("aria-label", "Type of event");
  /** @type {Map<number, HTMLElement>} */
  let items = new Map();
  let limit = pageSize;
  /** @type {WeakMap<Element, () => void>} */
  const loaders = new WeakMap();
  const inSight = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      inSight.unobserve(target);
      /** @type {() => void} */ (loaders.get(target))();
    }
  });

  /** @param {SceneEvent} event */
  function itemFor(event) {
    const { snapshot_url: snapshot, clip_url: clip } = event;
    const image = element("img", { alt: "", hidden: !snapshot });
    if (snapshot) {
      loaders.set(image, () => getBlob(snapshot, signal).then((blob) => showBlob(image, blob)).catch(() => image.remove()));
      inSight.observe(image);
    }
    const details = [camera ? "" : event.camera, timeOf(event), clip ? "▶ clip" : ""].filter(Boolean).join(" · ");
    return element("li", {},
      element("button", { className: "event", disabled: !snapshot && !clip, onclick: () => open(event, signal) },
        image, element("span", {}, titleOf(event)), element("span", { className: "dim" }, details)));
  }

  async function refresh() {
    const query = new URLSearchParams({ camera, type: type.value, limit: String(limit) });
    /** @type {SceneEvent[]} */
    const events = await getJson(`/api/events?${query}`, signal);
    empty.hidden = events.length > 0;
    older.hidden = events.length < limit || limit >= 40 * pageSize;
    if (String(events.map((event) => event.id)) === String([...items.keys()])) return;
    const former = items;
    items = new Map(events.map((event) => [event.id, former.get(event.id) || itemFor(event)]));
    list.replaceChildren(...items.values());
    for (const [id, item] of former)
      if (!items.has(id)) item.querySelectorAll("img").forEach((image) => inSight.unobserve(image));
  }

  type.onchange = () => {
    limit = pageSize;
    refresh();
  };
  older.onclick = () => {
    limit += pageSize;
    refresh();
  };
  repeat(signal, 2000, refresh);
  return element("section", { className: "events" }, element("div", {}, element("h2", {}, "Events"), type), list, empty, older);
}
