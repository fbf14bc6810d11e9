// The server renders every screen. This adds keys, sends decisions without leaving the page, and shows progress.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

// The cookie holds the token from here on, and a notice is for one showing. Neither stays in the address.
function showAddress(url) {
  const address = new URL(url);
  address.searchParams.delete("token");
  address.searchParams.delete("notice");
  address.hash = location.hash;
  history.replaceState(null, "", address);
}
showAddress(location);

// Keys. A button with `data-key` is pressed by that key; within a queue, only the current item's is.

function makeCurrent(item, focus) {
  if (!item) return;
  for (const other of all(".item")) other.classList.toggle("current", other === item);
  if (focus) item.focus();
}

function press(key) {
  const current = document.querySelector(".item.current");
  if (key === "j" || key === "k") makeCurrent(key === "j" ? current?.nextElementSibling : current?.previousElementSibling, true);
  const target = all("[data-key]").find((control) => control.dataset.key === key && [null, current].includes(control.closest(".item")));
  if (target?.matches("input")) target.focus();
  else target?.click();
  return Boolean(target);
}

// Keys that come while a decision is on its way wait for the screen that follows it.
let isSending = false;
const waitingKeys = [];

makeCurrent(document.querySelector(".item.current"), new URLSearchParams(location.search).has("at"));
document.addEventListener("focusin", (event) => makeCurrent(event.target.closest(".item"), false));
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select"), key = event.key.toLowerCase();
  // The note belongs to whichever button is chosen, and Enter would press the first one.
  if (key === "enter" && event.target.name === "note") event.preventDefault();
  // A key that is held down must not decide on one site after another.
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping || (event.repeat && !"jk".includes(key))) return;
  if (isSending && /^[a-z]$/.test(key)) waitingKeys.push(key);
  else if (press(key)) event.preventDefault();
});

// Forms

// The second click of a double click would land on whatever has taken the button's place.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("form button") && event.preventDefault());

let isLeaving = false;
addEventListener("pageshow", () => (isLeaving = false));
document.addEventListener("submit", (event) => {
  const form = event.target, button = event.submitter;
  if (form.method !== "post") return;
  const question = button?.dataset.confirm;
  const isRefused = isSending || isLeaving || (question && !confirm(question));
  if (isRefused || !("leaves" in form.dataset)) event.preventDefault();
  if (isRefused) return;
  if ("leaves" in form.dataset) isLeaving = true;
  else send(form, button);
});

async function send(form, button) {
  const body = new FormData(form, button);
  if (!body.has("back")) body.set("back", location.pathname + location.search);
  isSending = document.body.ariaBusy = true;
  try {
    const answer = await fetch(button?.getAttribute("formaction") ?? form.getAttribute("action"), { method: "POST", body });
    const page = parsed(await answer.text());
    if (answer.ok && new URL(answer.url).pathname !== location.pathname) return location.assign(answer.url);
    if (answer.redirected) showAddress(answer.url);
    showPage(page, form);
  } catch {
    showClosed();
  } finally {
    isSending = document.body.ariaBusy = false;
  }
  while (waitingKeys.length && !isSending) press(waitingKeys.shift());
}

// A field is recognised on the next screen by its form, its name and its label.
const fieldKey = (field) => [field.form?.getAttribute("action")?.split("?")[0], field.name, field.ariaLabel, field.id].join();
const fields = () => all("main :is(td input[type=checkbox], input:not([type]), input[type=search])");

// Puts the screen that follows a decision in the place of this one. Ticks stay, and so does text that was typed and not sent.
function showPage(page, sentForm) {
  const isTaken = (field) => field.form === sentForm && !page.querySelector(".notice.failed");
  const edited = fields().filter((field) => (field.type === "checkbox" ? field.checked : field.value !== field.defaultValue && !isTaken(field)));
  const kept = new Map(edited.map((field) => [fieldKey(field), field]));
  const focused = fields().includes(document.activeElement) && fieldKey(document.activeElement);
  const hadAll = document.querySelector("[data-tick-all]:checked")?.dataset.tickAll;
  // The map draws itself again, so that it stays on the screen.
  const keepsMain = document.querySelector("main.whole") && page.querySelector("main.whole");
  for (const id of ["screens", "pulse", ...(keepsMain ? [] : ["content"])]) page.getElementById(id) && document.getElementById(id).replaceWith(page.getElementById(id));
  document.getElementById("notices").replaceChildren(...page.getElementById("notices").childNodes);
  shownParts.clear();
  if (!keepsMain) {
    for (const field of fields()) {
      const old = kept.get(fieldKey(field));
      if (old) Object.assign(field, { checked: old.checked, value: old.value });
      if (fieldKey(field) === focused) field.focus();
    }
    const tickAll = document.querySelector("[data-tick-all]");
    if (tickAll) tickAll.checked = tickAll.dataset.tickAll === hadAll;
    showTicks();
    makeCurrent(document.querySelector(".item.current"), true);
  }
  document.dispatchEvent(new Event("decided"));
}

function showClosed() {
  waitingKeys.length = 0;
  document.getElementById("pulse").textContent = "The workbench is closed";
  const notice = Object.assign(document.createElement("p"), { className: "notice failed" });
  notice.textContent = "The workbench does not answer. Open it again, and use the address that it prints.";
  document.getElementById("notices").replaceChildren(notice);
}

// The box in a table's head stands for every row of the list, also those on its other pages.
function showTicks() {
  const tickAll = document.querySelector("[data-tick-all]");
  if (!tickAll) return;
  const count = tickAll.checked ? Number(tickAll.dataset.total) : all("td :checked").length;
  const words = `${tickAll.checked && count > 1 ? "all " : ""}${count.toLocaleString("en")} site${count === 1 ? "" : "s"}`;
  document.getElementById("ticked").textContent = words;
  const [first] = all("td :checked").sort((a, b) => a.dataset.mergeRank - b.dataset.mergeRank);
  document.getElementById("merging").textContent = count > 1 ? `Merge into ${tickAll.checked ? tickAll.dataset.keeper : first.value}` : "Merge";
  for (const button of all("[data-asks]")) button.dataset.confirm = count > all("td [type=checkbox]").length ? button.dataset.asks.replace("…", words) : "";
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
  if (target.matches("[data-tick-all]")) for (const box of all("td [type=checkbox]")) box.checked = target.checked;
  if (target.matches("td [type=checkbox]")) for (const box of all("[data-tick-all]")) box.checked = false;
  showTicks();
});

// The sentences behind links are slow to find, so each is asked for when its place comes into view.

const whenInView = new IntersectionObserver((changes) => {
  for (const { target } of changes.filter((change) => change.isIntersecting)) {
    whenInView.unobserve(target);
    loadSentences = loadSentences.then(async () => {
      const html = target.isConnected && (await (await fetch(target.dataset.sentences)).text());
      if (html) target.replaceChildren(...parsed(html).querySelectorAll(".sentences"));
    }).catch(() => {});
  }
});
let loadSentences = Promise.resolve();
const watchSentences = () => all("[data-sentences]").forEach((place) => whenInView.observe(place));
watchSentences();
document.addEventListener("decided", watchSentences);

// The seeds as they are read. A file fills the box of seeds, which is what the crawl gets.

const preview = document.getElementById("seed-preview");
if (preview) {
  const form = document.getElementById("start"), { seeds, file } = form.elements;
  let timer = 0, latest = 0;
  const show = async (refill) => {
    const turn = ++latest, body = new FormData(form);
    body.set("refill", refill ? "yes" : "");
    const html = await (await fetch("/seeds", { method: "POST", body })).text();
    if (turn !== latest) return;
    preview.innerHTML = html;
    const read = preview.querySelector("template");
    if (read) (seeds.value = read.content.textContent), (file.value = "");
  };
  form.addEventListener("input", ({ target }) => {
    if (!["seeds", "file", "column"].includes(target.name)) return;
    if (target === seeds) file.value = "";
    clearTimeout(timer);
    timer = setTimeout(() => show(target.name === "column").catch(showClosed), target === seeds ? 250 : 0);
  });
}

// Progress. The server sends the parts of the page that change, and each replaces the part with its id.

const showEndOfLog = () => document.querySelector("#log pre")?.scroll(0, 1e9);
const shownParts = new Map();

async function showProgress() {
  if (!document.hidden && !isLeaving && !isSending) {
    const asked = new URLSearchParams(location.search);
    asked.set("screen", document.querySelector("#screens [aria-current]")?.textContent ?? "");
    asked.set("whole", document.getElementById("progress") ? "yes" : "");
    const answer = await fetch(`/progress?${asked}`).catch(() => null);
    if (!answer || answer.status === 403) return isLeaving || showClosed();
    for (const part of [...parsed(answer.ok ? await answer.text() : "").body.children]) {
      const old = document.getElementById(part.id), html = part.outerHTML;
      if (!old || (shownParts.get(part.id) ?? old.outerHTML) === html) continue;
      const hadFocus = old.contains(document.activeElement);
      shownParts.set(part.id, html);
      if (old.open) part.open = true;
      old.replaceWith(part);
      if (hadFocus) (part.querySelector("button, a, summary") ?? part).focus();
      showEndOfLog();
      document.dispatchEvent(new Event("progressed"));
    }
  }
  setTimeout(showProgress, 1500);
}
if (document.getElementById("pulse")) setTimeout(showProgress, 500);
