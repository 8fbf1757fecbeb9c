// All cameras at once.
import { getJson } from "./api.js";
import { element, part, repeat } from "./dom.js";
import { eventList } from "./events.js";
import { Screen } from "./screen.js";

/** A browser opens only six connections to a server, and the lists need some too. */
const picturesAtOnce = 4;

/**
 * As many as make the pictures largest on one screen, unless they would be too small to read.
 * @param {number} count
 */
function columnsFor(count) {
  const width = innerWidth - 16;
  const tileWidth = (/** @type {number} */ columns) =>
    Math.min(width / columns, ((16 / 9) * (innerHeight - 64)) / Math.ceil(count / columns));
  let best = 1;
  for (let columns = 2; columns <= count && width / columns >= 170; ++columns)
    if (tileWidth(columns) > tileWidth(best)) best = columns;
  return best;
}

/** @param {HTMLElement} tile */
function isInSight(tile) {
  const box = tile.getBoundingClientRect();
  return box.bottom > 0 && box.top < innerHeight;
}

/**
 * @param {HTMLElement} main
 * @param {AbortSignal} signal It ends this view.
 */
export function showWall(main, signal) {
  const grid = element("div", { className: "wall" });
  main.append(grid, eventList("", signal));
  /** @type {Screen[]} */
  let screens = [];
  /** @type {Screen[]} Those that have pictures and are not being fetched, the longest waiting first. */
  let queue = [];
  const layOut = () => grid.style.setProperty("--columns", String(columnsFor(screens.length)));
  addEventListener("resize", layOut, { signal });

  repeat(signal, 1000, async () => {
    /** @type {import("./api.js").Summary[]} */
    const cameras = await getJson("/api/cameras", signal);
    if (cameras.map((camera) => camera.name).join("/") !== screens.map((screen) => screen.name).join("/")) {
      screens = cameras.map(({ name }) => new Screen(name, element("a", { href: `#camera=${encodeURIComponent(name)}` })));
      queue = [...screens];
      grid.replaceChildren(...screens.map((screen) => screen.root));
      layOut();
    }
    cameras.forEach((camera, i) => screens[i].describe(camera));
    const online = cameras.filter((camera) => camera.state === "online").length;
    part("#place").textContent = `${online} of ${cameras.length} online`;
  });

  for (let i = 0; i < picturesAtOnce; ++i)
    repeat(signal, 20, async () => {
      const own = queue;
      const index = own.findIndex((screen) => screen.root.dataset.state === "online" && isInSight(screen.root));
      if (index < 0) return;
      const [screen] = own.splice(index, 1);
      await screen.refresh(signal, false).finally(() => setTimeout(() => own.push(screen), 100));
    });
}
