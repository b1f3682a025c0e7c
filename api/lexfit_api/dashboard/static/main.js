// What clicks and keys do. Templates ask for each behaviour with a data- attribute.

import { call } from "./calls.js";
import { fitFormula, revealChosen } from "./findings.js";
import { go, start } from "./live.js";
import { drawPlots, imageOf } from "./plots.js";
import { toast } from "./toast.js";
import { takeUploads } from "./upload.js";

const STEPS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };
const dark = matchMedia("(prefers-color-scheme: dark)");
let typing;

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

on("click", "a[data-soft]", async (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await go(link.href);
  if (link.hash) document.querySelector(link.hash).scrollIntoView();
});

on("keydown", "[data-arrows] a", (link, event) => {
  if (!STEPS[event.key] || event.altKey || event.metaKey) return;
  event.preventDefault();
  const links = [...link.closest("[data-arrows]").querySelectorAll("a")];
  const next = links[links.indexOf(link) + STEPS[event.key]];
  next?.focus();
  next?.click();
});

function filter(form) {
  clearTimeout(typing);
  const given = [...new FormData(form)].filter(([, value]) => value);
  go(`?${new URLSearchParams(given)}`);
}

on("input", "form[data-filter]", (form) => {
  clearTimeout(typing);
  typing = setTimeout(filter, 200, form);
});

on("submit", "[data-filter], [data-call]", (form, event) => event.preventDefault());
on("submit", "[data-filter]", filter);
on("submit", "[data-call]", call);

on("click", "[data-opens]", (button) => document.getElementById(button.dataset.opens).showModal());
on("click", "[data-closes]", (button) => button.closest("dialog").close());

function download(name, href) {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

on("click", "[data-save-plot]", async ({ dataset: { savePlot: id } }) => {
  download(`${id}.svg`, await imageOf(document.querySelector(`#${id} .plot`)));
});

on("click", "[data-saves]", ({ dataset }) => {
  const text = document.getElementById(dataset.saves).textContent;
  download(dataset.as, `data:application/octet-stream,${encodeURIComponent(text)}`);
});

on("click", "[data-copies]", async (button) => {
  const source = document.getElementById(button.dataset.copies);
  try {
    await navigator.clipboard.writeText(source.textContent);
    toast("Copied.", 2);
  } catch {
    getSelection().selectAllChildren(source); // Over plain HTTP, a page has no clipboard.
    toast(document.execCommand("copy") ? "Copied." : "It is selected: copy it from there.");
  }
});

// Switching back to the system's theme follows the system again.
on("click", "#theme", () => {
  const { dataset } = document.documentElement;
  const system = dark.matches ? "dark" : "light";
  const wanted = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = localStorage.theme = wanted === system ? "" : wanted;
  drawPlots();
});
dark.addEventListener("change", drawPlots);

// The Back button may bring a page out of the browser's memory, stale and with a form still busy.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// The target and its error bars cannot be inputs.
function offerInputs({ elements }) {
  const taken = [elements.target.value, elements.error_bars.value];
  for (const box of document.getElementsByName("inputs")) box.disabled = taken.includes(box.value);
}
on("change", "#new-job", offerInputs);

for (const update of [fitFormula, revealChosen, drawPlots]) {
  document.querySelector("main").addEventListener("changed", update);
}
addEventListener("resize", fitFormula);
document.querySelectorAll("#new-job").forEach(offerInputs);
document.querySelectorAll("#upload").forEach(takeUploads);
start();
