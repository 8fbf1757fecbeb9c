// Talking to the server. docs/api.md describes what it answers.

/**
 * @typedef {boolean | number | string | number[]} Value
 * @typedef {{stage: string, occupancy?: number, forward?: number, backward?: number}} Count
 * @typedef {{name: string, state: string, fps: number, dropped: number, frames: number, frozen: boolean,
 *            covered: boolean, redacts: boolean, counts: Count[], reason?: string}} Summary
 * @typedef {{name: string, type: string, help: string, locked: string, unit?: string, choices?: string[],
 *            min?: number, max?: number | null, slider?: number[], zero?: string}} Parameter
 * @typedef {{id: string, help: string, shape: string, locked: string, parameters: Parameter[]}} Stage
 * @typedef {{picture: number[], source: number[], to_picture: number[] | null}} Geometry
 * @typedef {Summary & {chain: {stage: Record<string, Value>[]}, controls: Stage[], geometry: Geometry | null}} Camera
 * @typedef {{id: number, camera: string, type: string, stage: string, clock: string, label?: string,
 *            direction?: string, clip?: string, clip_time?: number, clip_url?: string, snapshot_url?: string}} SceneEvent
 */

const tokenKey = "framelane-token";

export const token = {
  get: () => localStorage.getItem(tokenKey),
  /** @param {string} text */
  set: (text) => localStorage.setItem(tokenKey, text),
  forget: () => localStorage.removeItem(tokenKey),
};

/**
 * Throws an error with the server's reason. A refused token also gives the window an "unauthorized" event.
 * @param {string} path
 * @param {RequestInit} options
 */
export async function request(path, options) {
  // The path is made relative, so that a proxy can put the page into a folder.
  const response = await fetch("." + path, { ...options, headers: { Authorization: `Bearer ${token.get()}` } });
  if (response.ok) return response;
  if (response.status === 401) window.dispatchEvent(new Event("unauthorized"));
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(answer.error);
}

/**
 * @param {string} path
 * @param {AbortSignal} signal
 */
export async function getJson(path, signal) {
  return (await request(path, { signal })).json();
}

/**
 * @param {string} path
 * @param {AbortSignal} signal
 */
export async function getBlob(path, signal) {
  return (await request(path, { signal })).blob();
}

/** @param {string} name */
export function cameraPath(name) {
  return `/api/cameras/${encodeURIComponent(name)}`;
}
