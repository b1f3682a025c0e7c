// The new-job page: a file that is chosen, dropped anywhere on it, or taken as the example.

import { complain, send } from "./calls.js";

export function takeUploads(form) {
  const [sending, again] = [form.querySelector(".sending"), form.querySelector("#again")];
  const [status, progress] = sending.children;
  let last;

  async function upload(file) {
    if (!file || !sending.hidden) return;
    last = file;
    complain(form, "");
    if (file.size > Number(form.dataset.largest)) {
      return complain(form, `${file.name} is over this service’s limit (LEXFIT_MAX_UPLOAD_MB).`);
    }
    const body = new FormData(form);
    body.set("file", file);
    sending.hidden = false;
    show(`Sending ${file.name}`, 0);
    try {
      const dataset = await send("POST", "/api/v1/datasets", body, ({ loaded, total }) =>
        loaded < total ? show(`Sending ${file.name}`, loaded / total) : show(`Reading ${file.name}`),
      );
      location.assign(`/datasets/${dataset.id}`);
    } catch (error) {
      complain(form, error.message);
      form.querySelector("details").open = true;
      again.hidden = false;
    }
    sending.hidden = true;
    form.elements.file.value = ""; // so that the same file, mended, can be chosen again
  }

  function show(text, share) {
    status.textContent = text;
    if (share === undefined) progress.removeAttribute("value");
    else progress.value = share;
  }

  form.elements.file.addEventListener("change", ({ target }) => upload(target.files[0]));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    upload(last);
  });
  form.querySelector("#example").addEventListener("click", async ({ target }) => {
    const address = target.dataset.file;
    const content = await (await fetch(address)).blob();
    form.reset();
    upload(new File([content], address.split("/").pop()));
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      form.classList.toggle("hovering", type === "dragover");
      if (type === "drop") upload(event.dataTransfer.files[0]);
    });
  }
}
