"use strict";
// The page is complete without this script. It shortens and filters long lists, and explains the
// lattice. Text from the page is only ever set as textContent.

const PAGE = 200;
/** A wide lattice shrinks to this share of its size, and then scrolls. */
const SMALLEST_SCALE = 0.75;

document.documentElement.classList.add("loading");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Shows the start of a list, and adds a filter and a button for more. */
function shorten(list) {
  const items = [...list.children];
  const atFirst = Number(list.dataset.list);
  if (items.length <= atFirst) return;

  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter this list" });
  const more = element("button", { textContent: "Show more" });
  const status = element("span", { className: "muted", role: "status" });
  const box = list.closest(".card") ?? list;
  box.before(element("div", { className: "controls" }, filter));
  box.after(element("div", { className: "controls" }, more, status));

  let limit = atFirst;
  let texts;
  function update() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) texts ??= items.map((item) => item.textContent.toLowerCase());
    let matches = 0;
    items.forEach((item, index) => {
      const match = words.every((word) => texts[index].includes(word));
      const hidden = !match || ++matches > limit;
      if (item.hidden !== hidden) item.hidden = hidden;
    });
    more.hidden = matches <= limit;
    const [shown, all] = [Math.min(matches, limit), matches].map((count) => count.toLocaleString("en"));
    status.textContent = `${shown} of ${all}${words.length ? " that match" : ""}`;
  }
  filter.addEventListener("input", () => {
    limit = atFirst;
    update();
  });
  more.addEventListener("click", () => {
    limit += PAGE;
    update();
  });
  update();
}

/** Opens the session that a link leads to, even if its list does not show it yet. */
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.tagName !== "DETAILS") return;
  target.hidden = false;
  target.open = true;
  target.scrollIntoView();
}

/** While a node is pointed at, describes it and fades all that is neither above nor below it. */
function explain(lattice) {
  lattice.style.minWidth = `${lattice.width.baseVal.value * SMALLEST_SCALE}px`;
  const figure = lattice.parentElement;
  figure.scrollLeft = (figure.scrollWidth - figure.clientWidth) / 2;
  const nodes = [...lattice.querySelectorAll(".node")];
  const edges = [...lattice.querySelectorAll(".edges path")];
  const tip = element("pre", { className: "tip", hidden: true, role: "tooltip" });
  document.body.append(tip);

  function follow(start, from, to) {
    const reached = new Set([String(start)]);
    for (const node of reached) {
      nodes[node].classList.add("related");
      for (const edge of edges.filter((edge) => edge.dataset[from] === node)) {
        edge.classList.add("related");
        reached.add(edge.dataset[to]);
      }
    }
  }
  function leave() {
    tip.hidden = true;
    lattice.classList.remove("pointed");
    for (const part of [...nodes, ...edges]) part.classList.remove("related");
  }
  function enter(index) {
    leave();
    lattice.classList.add("pointed");
    follow(index, "upper", "lower");
    follow(index, "lower", "upper");
    tip.textContent = nodes[index].ariaLabel;
    tip.hidden = false;
    const box = nodes[index].getBoundingClientRect();
    const fitsRight = box.right + 12 + tip.offsetWidth < innerWidth;
    tip.style.left = `${Math.max(8, fitsRight ? box.right + 12 : box.left - 12 - tip.offsetWidth)}px`;
    tip.style.top = `${Math.max(8, Math.min(box.top, innerHeight - tip.offsetHeight - 8))}px`;
  }
  nodes.forEach((node, index) => {
    // The browser would show the title as a second, slower tip.
    const title = node.querySelector("title");
    node.ariaLabel = title.textContent;
    title.remove();
    for (const event of ["pointerenter", "focus"]) node.addEventListener(event, () => enter(index));
    for (const event of ["pointerleave", "blur"]) node.addEventListener(event, leave);
  });
}

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("[data-list]").forEach(shorten);
  document.documentElement.classList.remove("loading");
  document.querySelectorAll(".lattice").forEach(explain);
  reveal(location.hash);
});
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
