// A short message at the foot of the window.

const box = document.getElementById("toast");
let timer;

export function toast(text, seconds = 4) {
  clearTimeout(timer);
  box.textContent = text;
  if (seconds < Infinity) timer = setTimeout(() => (box.textContent = ""), 1000 * seconds);
}
