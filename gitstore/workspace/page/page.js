// The address says what is shown and open: #VIEW or #KIND/NAME, and then ?FILTERS.
// The history's state says where on that the reader was.
const VIEW_OF = { memory: "memories", item: "board", thread: "threads" };
const FILTERS = { memories: ["q", "category", "only"], activity: ["by"] };
const sections = [...document.querySelectorAll("section")];
let view = sections[0];
let shownAt;

const viewName = () => view.dataset.view;
const filters = () => Object.fromEntries((FILTERS[viewName()] ?? []).map((name) => [name, $(name).value]));
const folds = () => [...view.querySelectorAll("details:not([data-kind])")];
const opened = () => view.querySelector("[data-kind][open]");

function presentAddress() {
  const query = new URLSearchParams(Object.entries(filters()).filter(([, value]) => value)).toString();
  const { kind, name } = opened()?.dataset ?? {};
  return (kind ? address(kind, name) : `#${viewName()}`) + (query && `?${query}`);
}

function place() {
  return { made: $("made").dataset.at, y: scrollY, from: list.from, to: list.to, open: folds().map((fold) => fold.open) };
}

function keepPlace() {
  if (location.hash === shownAt) history.replaceState(place(), "");
}

function record(how) {
  history[how](place(), "", presentAddress());
  shownAt = location.hash;
}

function openOnly(target) {
  for (const other of view.querySelectorAll("[data-kind][open]")) other.open = false;
  if (!target) return;
  if (!target.querySelector(".body")) target.fill();
  target.querySelectorAll(".prose").forEach(decorate);
  target.open = true;
}

function showChanges(by) {
  const changes = [...document.querySelectorAll(".change")];
  for (const change of changes) change.hidden = Boolean(by) && change.dataset.by !== by;
  $("quiet").hidden = changes.some((change) => !change.hidden);
}

function say(notice) {
  Object.assign($("notice"), { textContent: notice, hidden: !notice });
}

function parsed(hash) {
  const [, kind, name, query] = hash.match(/^#?([a-z]*)\/?([^?]*)\??(.*)/);
  // Unlike decodeURIComponent, this takes a stray percent sign.
  const decoded = new URLSearchParams(`name=${name.replace(/[+&]/g, encodeURIComponent)}`).get("name");
  return { kind, name: decoded, given: new URLSearchParams(query) };
}

function showMemories(given, key, kept) {
  const wanted = { ...filters(), category: given.get("category") ?? "" };
  narrow(categories.includes(wanted.category) ? wanted : { ...wanted, category: "" });
  if (key && !list.matching.some((memory) => memory.key === key)) {
    $("q").value = $("only").value = $("category").value = "";
    narrow(filters());
  }
  if (kept) showStretch(kept.from, kept.to);
  else showAround(key);
}

function route() {
  const { kind, name, given } = parsed(location.hash);
  const kept = history.state?.made === $("made").dataset.at && history.state;
  const [heir, isSuperseded] = (kind === "memory" && leads.get(name)) || [];
  view = sections.find((section) => section.dataset.view === (VIEW_OF[kind] ?? kind)) ?? sections[0];
  for (const section of sections) section.hidden = section !== view;
  for (const each of document.querySelectorAll("nav a")) each.ariaCurrent = each.hash === `#${viewName()}` ? "page" : null;
  for (const filter of FILTERS[viewName()] ?? []) {
    $(filter).value = given.get(filter) ?? "";
    if ($(filter).selectedIndex < 0) $(filter).value = "";
  }
  if (viewName() === "memories") showMemories(given, heir ?? name, kept);
  if (viewName() === "activity") showChanges($("by").value);
  if (viewName() === "attention") view.querySelectorAll(".prose").forEach(decorate);
  const target = name && elementOf(kind, heir ?? name);
  say(name && !target ? `This page has no ${kind} “${name}”.` : "");
  openOnly(target);
  if (heir && target) {
    const how = isSuperseded ? "superseded by" : "renamed to";
    target.querySelector(".body").prepend(element("p", "note", `“${name}” has been ${how} this memory.`));
  }
  if (kept) folds().forEach((fold, at) => (fold.open = kept.open[at]));
  else if (target) target.parentElement.closest("details")?.setAttribute("open", "");
  if (target) target.firstElementChild.focus({ preventScroll: true });
  if (target && !kept) target.scrollIntoView();
  else scrollTo(0, kept ? kept.y : 0);
  record("replaceState");
}

function toggle(target) {
  const top = () => target.getBoundingClientRect().top;
  const before = top();
  const left = opened()?.getBoundingClientRect();
  // Back leads to the one that was open, also if the reader has scrolled away from it.
  if (left && (left.bottom < 0 || left.top > innerHeight)) history.replaceState(null, "");
  openOnly(!target.open && target);
  scrollBy(0, top() - before); // The one that has closed may have stood above it.
  say("");
  record("pushState");
}

function refilter() {
  if (viewName() === "activity") showChanges($("by").value);
  else {
    narrow(filters());
    showAround();
  }
  say("");
  record("replaceState");
}

async function copy(button) {
  getSelection().selectAllChildren(button); // It stays selected where the browser allows no copying.
  await navigator.clipboard?.writeText(button.textContent).then(() => button.classList.add("copied"), () => {});
  setTimeout(() => button.classList.remove("copied"), 1200);
}

function stepThroughHits(event) {
  const stops = [$("q"), ...$("list").querySelectorAll("summary")];
  const at = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: at === 0 && 1 }[event.key];
  if (at < 0 || !step) return;
  event.preventDefault();
  stops[at + step]?.focus();
}

document.addEventListener("click", (event) => {
  keepPlace();
  const button = event.target.closest(".command");
  const target = event.target.closest("[data-kind] > summary")?.parentElement;
  if (button) copy(button);
  if (target) {
    event.preventDefault();
    toggle(target);
  }
});
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key !== "/" || event.target === $("q")) return stepThroughHits(event);
  event.preventDefault();
  if (viewName() !== "memories") {
    keepPlace();
    history.pushState(null, "", "#memories");
    route();
  }
  $("q").select();
});
for (const name of Object.values(FILTERS).flat()) $(name).addEventListener("input", refilter);

// Browsers limit how often the history may be written, so that waits until the page is at rest.
let resting;
for (const name of ["scroll", "toggle"]) {
  const later = () => {
    clearTimeout(resting);
    resting = setTimeout(keepPlace, 100);
  };
  addEventListener(name, later, { capture: true });
}
addEventListener("beforeunload", keepPlace);
addEventListener("popstate", route);
history.scrollRestoration = "manual";
route();
