// Brings part of a page up to date without undoing what a person did there. An element that is
// still wanted stays the same element, and so keeps its focus, its value and a click in progress.
// One with `data-stays` belongs to this page's scripts, and is neither changed nor removed.
"use strict";

{
  const LONGEST_PRESS_MS = 3000;
  const NAMING = ["id", "action", "href", "name"];

  const keyOf = (element) => {
    const name = NAMING.map((each) => element.getAttribute(each)).find(Boolean);
    const kind = element.localName === "option" ? element.value : element.getAttribute("class");
    return `${element.localName} ${element.hasAttribute("data-stays")} ${name ?? kind}`;
  };

  const copyAttributes = (old, fresh) => {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (value === null) old.removeAttribute(name);
      else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
    }
  };

  const update = (old, fresh) => {
    if (old.matches("input, textarea, [data-stays]") || old.isEqualNode(fresh)) return;
    const [chosen, usual] = [old.value, fresh.value];
    copyAttributes(old, fresh);
    updateChildren(old, fresh);
    if (old.options) old.value = [...old.options].some((each) => each.value === chosen) ? chosen : usual;
  };

  const updateChildren = (old, fresh) => {
    const spare = new Map();
    for (const child of old.children) spare.set(keyOf(child), [...spare.get(keyOf(child)) ?? [], child]);
    const wanted = new Set([...fresh.childNodes].map((child) => {
      const kept = child.nodeType === Node.ELEMENT_NODE && spare.get(keyOf(child))?.shift();
      if (kept) update(kept, child);
      return kept || child;
    }));
    for (const child of [...old.childNodes]) {
      if (!wanted.has(child) && !child.matches?.("[data-stays]")) child.remove();
    }
    let place = old.firstChild;
    for (const child of wanted) {
      while (place && !wanted.has(place)) place = place.nextSibling;
      if (child === place) place = place.nextSibling;
      else old.insertBefore(child, place);
    }
  };

  // A row that moved between the press and the release would lose its click.
  let released = Promise.resolve();
  let release = () => {};
  addEventListener("pointerdown", () => {
    release();
    released = new Promise((resolve) => {
      release = resolve;
      setTimeout(resolve, LONGEST_PRESS_MS);
    });
  });
  for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => setTimeout(release));

  site.redraw = async (region, fresh) => {
    await released;
    const focused = document.activeElement;
    site.showLocalTimes(fresh);
    updateChildren(region, fresh);
    drafts.restore();
    if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  };
}
