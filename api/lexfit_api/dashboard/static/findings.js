// Keeps the formula that is shown in view.

const SMALLEST = 12; // pixels. A formula that is still too wide scrolls.
let revealed;

// A sum breaks into lines, but a long fraction can only shrink.
export function fitFormula() {
  const box = document.querySelector(".formula");
  if (!box) return;
  box.style.fontSize = "";
  if (box.scrollWidth <= box.clientWidth) return;
  const size = parseFloat(getComputedStyle(box).fontSize) * (box.clientWidth / box.scrollWidth);
  box.style.fontSize = `${Math.max(SMALLEST, 0.85 * size)}px`;
}

// Only once for each formula, so that a live page does not undo its reader's scrolling.
export function revealChosen() {
  const row = document.querySelector(".front tr:has([aria-current])");
  if (!row || row === revealed) return;
  revealed = row;
  const box = row.closest(".front");
  const top = row.offsetTop - box.scrollTop;
  const isHidden = top < 0 || top > box.clientHeight - row.offsetHeight;
  if (isHidden) box.scrollTop += top - box.clientHeight / 2;
}
