// Keeps a page current by fetching it again. All that a page shows is in its address.

import { morph, morphChildren } from "./morph.js";
import { toast } from "./toast.js";

const main = document.querySelector("main");
const parts = new WeakMap(); // For each part that loads by itself: what it shows, and when to ask.
let timer;
let latest = 0;
let isCutOff = false;

export function start() {
  addEventListener("popstate", refresh);
  document.addEventListener("visibilitychange", () => main.dataset.live && refresh());
  changed(0);
}

// To another view of the same page. Back still leads to the page before.
export async function go(address) {
  history.replaceState(null, "", address);
  await refresh();
}

export async function refresh() {
  clearTimeout(timer);
  if (document.hidden) return;
  const [turn, began] = [++latest, performance.now()];
  const page = await fetched(location.href);
  if (turn !== latest) return;
  if (!page) return void (timer = setTimeout(refresh, 2000));
  morph(main, page.querySelector("main"));
  document.title = page.title;
  changed(performance.now() - began);
}

// A slow service is asked less often.
function changed(milliseconds) {
  const wait = Math.max(1000 * main.dataset.live, 3 * milliseconds);
  if (main.dataset.live) timer = setTimeout(refresh, wait);
  for (const part of main.querySelectorAll("[data-source]")) load(part);
  main.dispatchEvent(new Event("changed"));
}

async function load(part) {
  const { shown, isLoading } = parts.get(part) ?? {};
  const source = part.dataset.source;
  if (isLoading || shown === source || !part.isConnected) return;
  parts.set(part, { shown, isLoading: true });
  part.ariaBusy = "true";
  const began = performance.now();
  const page = await fetched(source);
  const cause = page?.querySelector("#cause");
  if (cause) part.replaceChildren(Object.assign(cause, { className: "notice bad" }));
  else if (page) morphChildren(part, page.body);
  part.ariaBusy = "false";
  main.dispatchEvent(new Event("changed"));
  const hasWorked = page && !cause;
  const rest = main.dataset.live ? 2 * (performance.now() - began) : 0;
  await new Promise((wake) => setTimeout(wake, hasWorked ? rest : 10_000));
  parts.set(part, { shown: hasWorked ? source : null });
  load(part);
}

// A document, or null while the service cannot be reached.
async function fetched(address) {
  try {
    const response = await fetch(address, { headers: { Accept: "text/html" } });
    if (response.redirected) return void location.reload(); // to sign in again
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok && !page.querySelector("#cause")) throw new Error("A proxy has answered.");
    if (isCutOff) toast("Connected again.", 2);
    isCutOff = false;
    return page;
  } catch {
    isCutOff = true;
    toast("The service cannot be reached. Trying again…", Infinity);
    return null;
  }
}
