"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Search. A table of the map is found by its name and its columns' names, and anything else by its text.
const MOST_OPENED = 5;
const form = document.getElementById("filter");
const cards = all("[data-tags]").map((card) => {
  const columns = all("[data-name]", card);
  const names = [card, ...columns].map((one) => one.dataset.name);
  const text = card.dataset.name ? names.join(" ") : card.textContent;
  return { card, columns, text: text.toLowerCase(), tags: card.dataset.tags.split(" "), wasOpen: card.open };
});

function filter() {
  const words = form.elements.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const ticked = all(":checked", form).map((box) => box.name);
  for (const { card, columns, text, tags } of cards) {
    const hasTag = !ticked.length || ticked.some((tag) => tags.includes(tag));
    card.hidden = !hasTag || !words.every((word) => text.includes(word));
    for (const row of columns) {
      row.classList.toggle("match", words.some((word) => row.dataset.name.toLowerCase().includes(word)));
    }
  }
  const shown = cards.filter(({ card }) => !card.hidden);
  for (const one of shown) one.card.open = one.wasOpen || (words.length > 0 && shown.length <= MOST_OPENED);
  const isFiltered = words.length + ticked.length > 0;
  form.querySelector("output").value = isFiltered ? `${shown.length} of ${cards.length} shown` : "";
  // The diagram would stand between the search and its results.
  document.getElementById("joins")?.toggleAttribute("hidden", isFiltered);
}

form?.addEventListener("input", filter);
form?.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (form && event.key === "/" && event.target !== form.elements.words) {
    event.preventDefault();
    form.elements.words.focus();
  }
});

// A link opens the card that it leads to, even one that the search has hidden.
function reveal(target) {
  if (target?.closest("[hidden]")) {
    form.reset();
    filter();
  }
  if (target?.matches("details")) target.open = true;
  target?.scrollIntoView();
  target?.querySelector("summary, button")?.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link) reveal(document.getElementById(link.getAttribute("href").slice(1)));
});
window.addEventListener("hashchange", () => reveal(document.getElementById(location.hash.slice(1))));
if (location.hash) reveal(document.getElementById(location.hash.slice(1)));

// Copying. Where the browser refuses, the text stays selected for the keyboard.
const NOTICE_MILLISECONDS = 2000;
document.addEventListener("click", async (event) => {
  const button = event.target.closest(".copyable button");
  if (!button) return;
  const text = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(text);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), NOTICE_MILLISECONDS);
});

// A table in the diagram shows its own joins while it is pointed at or has the focus.
for (const box of all("[data-table]")) {
  const curves = all(`[data-ends~="${box.dataset.table}"]`);
  const trace = (isOn) => () => {
    box.closest("svg").classList.toggle("tracing", isOn);
    for (const curve of curves) curve.classList.toggle("traced", isOn);
  };
  for (const name of ["pointerenter", "focus"]) box.addEventListener(name, trace(true));
  for (const name of ["pointerleave", "blur"]) box.addEventListener(name, trace(false));
}
