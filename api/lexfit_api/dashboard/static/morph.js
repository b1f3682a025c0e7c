// Makes an element equal to a newer copy of it, and touches only what differs.
// So a live page keeps its focus, selection, scroll positions, open details and drawn plots.

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.matches("dialog[open]")) return;
  if (old.matches(".plot")) return copyAttribute(old, fresh, "data-figure");
  if (old.matches("[data-source]")) return copyAttribute(old, fresh, "data-source");
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name !== "open") copyAttribute(old, fresh, name);
  }
  morphChildren(old, fresh);
}

export function morphChildren(old, fresh) {
  const ids = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !ids.has(child.id)) child.remove();
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const twin = twinOf(child, next);
    if (twin) {
      while (next !== twin) next = removed(next);
      next = twin.nextSibling;
      morph(twin, child);
    } else {
      old.insertBefore(child, next);
    }
  }
  while (next) next = removed(next);
}

// The node that has the child's id or, where it has none, the next one if it is of the same kind.
function twinOf(child, next) {
  if (!child.id) return next?.nodeName === child.nodeName && !next.id ? next : null;
  while (next && next.id !== child.id) next = next.nextSibling;
  return next;
}

function removed(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

function copyAttribute(old, fresh, name) {
  const value = fresh.getAttribute(name);
  if (value === null) old.removeAttribute(name);
  else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
}
