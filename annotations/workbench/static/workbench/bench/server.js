// Requests to the project. A failure is "offline", "signed-out" or "gone".
import { settings } from "./page.js";

const PATIENCE = 30_000;

export class Unreachable extends Error {}

export async function request(path, body) {
  // Read each time, since signing in again changes it.
  const csrf = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  const sending = body && {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrf },
    body: JSON.stringify({ member: settings.member, ...body }),
  };
  let response;
  try {
    response = await fetch(settings.url + path, { redirect: "manual", signal: AbortSignal.timeout(PATIENCE), ...sending });
    if (response.ok) return await response.json();
  } catch {
    throw new Unreachable("offline");
  }
  if (response.type === "opaqueredirect" || response.status === 403) throw new Unreachable("signed-out");
  throw new Unreachable(response.status === 404 ? "gone" : "offline");
}

/** Resolves when it is worth trying again. */
export function later(failures) {
  return new Promise((resolve) => {
    const listening = new AbortController();
    const wake = () => resolve(listening.abort());
    setTimeout(wake, Math.min(10_000, 500 * 2 ** failures));
    for (const name of ["online", "focus"]) addEventListener(name, wake, { signal: listening.signal });
  });
}
