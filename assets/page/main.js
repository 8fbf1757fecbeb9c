// Logging in, and choosing the view by the address's fragment.
import { getJson, token } from "./api.js";
import { showCamera } from "./camera.js";
import { element, part, repeat } from "./dom.js";
import { showWall } from "./wall.js";

let view = new AbortController();

/** @param {string} text */
function showTrouble(text) {
  part("#trouble").textContent = text;
  part("#trouble").hidden = text === "";
}

/**
 * @param {HTMLElement} main
 * @param {string} refusal
 */
function showLogin(main, refusal) {
  const field = element("input", { type: "password", id: "token", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "current-password" });
  const form = element("form", { className: "login" },
    element("label", { htmlFor: "token" }, "Token"), field, element("button", {}, "Log in"),
    element("p", { className: "problem" }, refusal),
    element("p", { className: "dim" }, "When framelane serve starts, it says where its token is."));
  form.onsubmit = (event) => {
    event.preventDefault();
    token.set(field.value.trim());
    route("");
  };
  main.append(form);
  field.focus();
}

/** @param {AbortSignal} signal */
async function checkSite(signal) {
  try {
    const site = await getJson("/api/site", signal);
    document.title = `${site.name} - Framelane`;
    showTrouble(site.file_ok ? "" : "The last save of the site's file has a mistake, which the server's log names. The cameras go on as they were.");
  } catch (error) {
    if (!signal.aborted) showTrouble(error instanceof TypeError ? "The server does not answer, so the pictures are old." : /** @type {Error} */ (error).message);
  }
}

/** @param {string} refusal Why the token has to be given again. */
function route(refusal) {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const given = fragment.get("token");
  if (given) {
    token.set(given);
    history.replaceState(null, "", location.pathname);
  }
  view.abort();
  view = new AbortController();
  const { signal } = view;
  const main = part("main");
  const camera = fragment.get("camera");
  main.replaceChildren();
  showTrouble("");
  part("#home").textContent = camera && token.get() ? "‹ All cameras" : "Framelane";
  part("#place").textContent = "";
  part("#log-out").hidden = !token.get();
  if (!token.get()) return showLogin(main, refusal);
  repeat(signal, 2000, () => checkSite(signal));
  return camera ? showCamera(main, camera, signal) : showWall(main, signal);
}

/** @param {string} refusal */
function logOut(refusal) {
  token.forget();
  route(refusal);
}

part("#log-out").onclick = () => logOut("");
addEventListener("unauthorized", () => token.get() && logOut("That is not the token."));
addEventListener("hashchange", () => route(""));
route("");
