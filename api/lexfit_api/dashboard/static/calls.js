// Forms that call the API. `data-call` is the verb, and `data-then` the page to go on to.

import { refresh } from "./live.js";
import { toast } from "./toast.js";

export async function call(form) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  complain(form, "");
  try {
    const answer = await send(form.dataset.call, form.action, bodyOf(form));
    if (form.dataset.then) return location.assign(form.dataset.then.replace("{id}", answer?.id));
    form.closest("dialog")?.close();
    await refresh();
  } catch (error) {
    complain(form, error.message);
  }
  form.ariaBusy = "false";
}

// The API's answer. Not `fetch`, which cannot tell how much of an upload has gone.
export function send(verb, address, body, onprogress = null) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open(verb, address);
    if (typeof body === "string") request.setRequestHeader("Content-Type", "application/json");
    request.upload.onprogress = onprogress;
    request.onerror = () => reject(new Error("The service cannot be reached."));
    request.onload = () => {
      if (request.status === 401) location.reload(); // to sign in again
      else if (request.status < 300) resolve(request.response);
      else reject(new Error(sentence(request)));
    };
    request.send(body);
  });
}

export function complain(form, text) {
  const notice = form.querySelector("[role=alert]");
  if (notice) Object.assign(notice, { textContent: text, hidden: !text });
  else if (text) toast(text, 8);
}

function sentence({ response, status }) {
  if (!response?.cause) return `The service answered with status ${status}.`;
  const field = response.field.replace(/_id$/, "").replaceAll("_", " ");
  return `${field[0].toUpperCase()}${field.slice(1)}: ${response.cause}`;
}

// Fields that are empty or not ticked are left to the API's defaults.
function bodyOf(form) {
  const body = {};
  for (const field of form.querySelectorAll("[name]")) {
    const isOff = field.matches("[type=checkbox], [type=radio]") && !field.checked;
    if (isOff || field.disabled || !field.value.trim()) continue;
    let value = field.type === "number" ? field.valueAsNumber : field.value;
    if ("json" in field.dataset) value = JSON.parse(value);
    body[field.name] = "list" in field.dataset ? [...(body[field.name] ?? []), value] : value;
  }
  return form.dataset.call === "POST" ? JSON.stringify(body) : null;
}
