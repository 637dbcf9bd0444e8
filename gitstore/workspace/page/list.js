// The list of memories. Only a stretch of it is in the document, which keeps a large store quick.
const PAGE = 100;
const READ = { start: "At session start", outside: "Outside the budget", items: "On board items" };
const data = JSON.parse($("data").textContent);
const memories = data.memories;
const leads = new Map(Object.entries(data.leads));
const categories = [...new Set(memories.map((memory) => memory.category))];
const list = { matching: [], isRanked: false, from: 0, to: 0 };

const address = (kind, name) => `#${kind}/${encodeURIComponent(name)}`;
// No id is also an address, or the browser would scroll to it by itself.
const elementOf = (kind, name) => $(`the-${kind}/${name}`);
const quoted = (word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function body(memory) {
  const facts = element("p", "aside", [memory.category, memory.by, READ[memory.read], ...memory.places].join(" · "));
  for (const id of memory.refs) facts.append(" · ", elementOf("item", id) ? link(address("item", id), id) : id);
  facts.append(" · ", link(address("memory", memory.key), "Link"));
  const guards = memory.guards.map((line) => element("li", "", line));
  const own = memory.mark === "personal" ? " --personal" : "";
  const commands = ["edit", "history", "forget"].map((verb) => command(`nxm ${verb} ${quoted(memory.key)}${own}`));
  const text = element("div", "text prose", memory.text);
  return element("div", "body", text, guards.length ? element("ul", "guards", ...guards) : "", facts, element("p", "", ...commands));
}

function card(memory) {
  const marks = [memory.mark, memory.guards.some((line) => line.startsWith("stops")) && "guard"].filter(Boolean);
  const badges = [
    ...marks.map((mark) => element("span", "badge", mark)),
    ...memory.flags.map((flag) => element("span", "badge warning", flag.replace("-", " "))),
  ];
  const dot = Object.assign(element("span", `dot ${memory.read}`), { title: READ[memory.read] });
  const line = element("span", "line", memory.line || element("em", "aside", "No introduction"), ...badges);
  const made = element("details", "memory", element("summary", "", dot, element("span", "key", memory.label), line));
  Object.assign(made.dataset, { kind: "memory", name: memory.key });
  return Object.assign(made, { id: `the-memory/${memory.key}`, fill: () => made.append(body(memory)) });
}

function rows(from, to) {
  const made = new DocumentFragment();
  list.matching.slice(from, to).forEach((memory, at) => {
    const startsCategory = !list.isRanked && memory.category !== list.matching[from + at - 1]?.category;
    made.append(startsCategory ? element("h3", "", memory.category) : "", card(memory));
  });
  return made;
}

function widen(from, to) {
  [from, to] = [Math.max(from, 0), Math.min(to, list.matching.length)];
  $("list").prepend(rows(from, list.from));
  $("list").append(rows(list.to, to));
  Object.assign(list, { from, to });
  $("earlier").hidden = from === 0;
  $("more").hidden = to === list.matching.length;
}

function showStretch(from, to) {
  $("list").replaceChildren();
  list.from = list.to = from;
  widen(from, to);
}

function showAround(key) {
  const at = Math.max(0, list.matching.findIndex((memory) => memory.key === key));
  showStretch(Math.max(0, at - PAGE), at + PAGE);
}

function fits(memory, only) {
  const traits = ["", memory.read, memory.mark, memory.guards.length && "guarding", !memory.line && "bare"];
  return traits.includes(only) || memory.flags.includes(only);
}

function narrow({ q, category, only }) {
  list.isRanked = Boolean(q.trim());
  const { hits, isPartial } = list.isRanked ? search(memories, q) : { hits: memories };
  const found = hits.filter((memory) => fits(memory, only));
  const counts = new Map();
  for (const memory of found) counts.set(memory.category, (counts.get(memory.category) ?? 0) + 1);
  const offered = categories.filter((name) => counts.has(name) || name === category);
  const option = (name) => new Option(`${name} (${counts.get(name) ?? 0})`, name, false, name === category);
  $("category").replaceChildren(new Option("All categories", ""), ...offered.map(option));
  list.matching = found.filter((memory) => !category || memory.category === category);
  const how = isPartial ? ", with some of the words" : list.isRanked && found.length > 1 ? ", best first" : "";
  $("count").textContent = `${list.matching.length} of ${memories.length}${how}`;
}

// In short turns, so that the first search need not wait and typing stays smooth.
function indexAhead(from) {
  memories.slice(from, from + PAGE).forEach(indexed);
  if (from + PAGE < memories.length) setTimeout(indexAhead, 0, from + PAGE);
}

$("earlier").addEventListener("click", () => widen(list.from - PAGE, list.to));
$("more").addEventListener("click", () => widen(list.from, list.to + PAGE));
new IntersectionObserver((seen) => seen.at(-1).isIntersecting && $("more").click(), { rootMargin: "600px" }).observe($("more"));
setTimeout(indexAhead, 100, 0);
