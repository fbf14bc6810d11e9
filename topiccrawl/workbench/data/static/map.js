// The map screen: loads the drawing, and draws it again in place after each decision.
"use strict";

const screenOfMap = document.querySelector(".whole");
let drawnStamp = "", loading = Promise.resolve();
byId("search").disabled = true;

// Loads take turns, so that a slow one cannot put an older map over a newer one.
function loadMap() {
  loading = loading.then(async () => {
    screenOfMap.ariaBusy = true;
    const answer = await fetch(`/map.json${location.search}`).then((reply) => reply.json(), () => ({ problem: "The workbench is closed." }));
    screenOfMap.ariaBusy = false;
    byId("no-map").hidden = !answer.problem;
    document.querySelector(".mapview").hidden = Boolean(answer.problem);
    byId("problem").textContent = answer.problem ?? "";
    drawnStamp = answer.stamp;
    // The panel is rebuilt with the map, and a name that is being typed into it must not be lost.
    const typing = document.activeElement.matches("#actions input") && document.activeElement.value;
    const hadFocus = byId("details").contains(document.activeElement);
    if (!answer.problem) {
      const isFirst = !data;
      showMap(answer);
      showKeptFilter(answer, isFirst);
      byId("search").disabled = false;
      showColouring(answer.field);
    }
    const field = document.querySelector("#actions [name=name]");
    if (typing && field) (field.value = typing), field.focus();
    else if (hadFocus) (state.selected ? byId("details") : canvas).focus();
  });
}

// An undo can change the colours.
function showColouring(field) {
  const choice = document.querySelector("[name=color]"), value = field === "search" ? "" : field;
  if (![...choice.options].some((option) => option.value === value)) choice.add(new Option(`Colour by ${value || "hits"}`, value));
  choice.value = value;
}

// The study keeps the filter, so that the figure to download shows what the screen does.
let keptFilter = null;
const chosenFilter = () => new URLSearchParams([...choices()].filter(([name]) => ["only", "layer"].includes(name)));

function showKeptFilter({ only, layer }, isFirst) {
  const entries = new Set(data.legend.flatMap((mark, entry) => (only.includes(mark.name) ? [entry] : [])));
  const isShownAlready = String([...entries]) === String([...state.entries].sort((a, b) => a - b)) && (layer ?? Infinity) === state.layer;
  if (!isShownAlready) filter(entries, layer ?? Infinity);
  // A link to one site shows it even if the filter hides it, and leaves the kept filter as it is.
  if (isFirst && state.selected?.mark && !isShown(state.selected)) reveal(state.selected);
  keptFilter = String(chosenFilter());
}

function keepFilter() {
  if (keptFilter === null || keptFilter === String(chosenFilter())) return;
  keptFilter = String(chosenFilter());
  const body = chosenFilter();
  loading = loading.then(() => fetch(`/figure/filter${location.search}`, { method: "POST", body, keepalive: true })).catch(() => {});
}
for (const kind of ["click", "keyup"]) document.addEventListener(kind, keepFilter);

byId("details").addEventListener("linkshown", async ({ detail: { source, target, place } }) => {
  const asked = new URLSearchParams(location.search);
  asked.set("source", source);
  asked.set("target", target);
  place.append(...parsed(await (await fetch(`/sentences?${asked}`)).text()).querySelectorAll(".sentences"));
});

byId("details").addEventListener("detailsshown", ({ detail: node }) => {
  const forms = byId("site-actions").content.cloneNode(true);
  for (const input of all("[name=site]", forms)) input.value = node.id;
  forms.querySelector("a").search = new URLSearchParams({ name: node.id });
  if (node.mark) forms.querySelector("[name=name]").value = data.communities[node.community];
  else forms.querySelector("[name=name]").form.remove();
  byId("actions").append(forms);
});

// What is typed next is meant for the map, and not for a field that the decision has used.
document.addEventListener("submit", () => document.activeElement.matches("#actions input") && byId("details").focus());
document.addEventListener("decided", loadMap);

// The search is the one of Sites, so it also finds sites by their links' words, and those that are not on the map.
byId("results").addEventListener("searched", async ({ detail: { typed, found } }) => {
  if (!typed) return;
  const { sites } = await (await fetch(`/sites.json?${new URLSearchParams({ q: typed })}`)).json();
  const list = byId("results"), more = sites.filter(([name]) => !found.some((node) => node.id === name));
  if (byId("search").value.trim() !== typed || !more.length || list.querySelector(".more")) return;
  if (!found.length) list.replaceChildren();
  for (const [name, standing] of more) {
    const node = named(name), open = () => (node ? goTo(node) : location.assign(`/site?${new URLSearchParams({ name })}`));
    list.appendChild(row(node?.mark, name, node ? "" : standing, open)).classList.add("more");
  }
  list.hidden = false;
  makeOneTabStop(list);
});

document.addEventListener("progressed", () => screenOfMap.ariaBusy !== "true" && byId("pulse").dataset.stamp !== drawnStamp && loadMap());
loadMap();
