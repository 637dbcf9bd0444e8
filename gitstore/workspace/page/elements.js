"use strict";
// Making elements. A stored text gets styles and links, and keeps every character that it has.
const $ = (id) => document.getElementById(id);
const INLINE = /(`+)[^`\n]+\1|https?:\/\/[^\s<>"'`)\]]*[^\s<>"'`)\].,;:!?]|^#{1,6} .*|(?<!\S)\*\*\w[^*\n]*\*\*/gm;
const BLOCK = /^ *(```+|~~~+)[^`\n]*\n[^]*?^ *\1[`~]* *$|^.*\|.*\n[ :|-]*-[ :]*\|[ :|-]*$(?:\n.*\|.*)*|^ *\|.*(?:\n *\|.*)+/gm;
const LONGEST_STYLED = 20000;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function link(href, text) {
  return Object.assign(element("a", "", text), { href });
}

function command(line) {
  return Object.assign(element("button", "command", element("code", "", line)), { title: "Copy" });
}

function* pieces(text, pattern, matched, between) {
  let end = 0;
  for (const found of text.matchAll(pattern)) {
    yield* between(text.slice(end, found.index));
    yield matched(found);
    end = found.index + found[0].length;
  }
  yield* between(text.slice(end));
}

function span([text, ticks]) {
  if (text.startsWith("http")) return link(text, text);
  return element(ticks ? "code" : "strong", "", text);
}

function table(text) {
  const rows = text.split("\n").map((row) => row.split(/(?<!\\)(?=\|)/));
  const widths = [];
  for (const row of rows) row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
  const padded = (cell, at) => {
    const made = element("span", "", cell);
    made.style.minWidth = `${widths[at]}ch`;
    return made;
  };
  return rows.flatMap((row) => [...row.map(padded), "\n"]).slice(0, -1);
}

function block([text, fence]) {
  return element("span", "block", ...(fence ? [text] : table(text)));
}

function decorate(prose) {
  const text = prose.textContent;
  if (text.length > LONGEST_STYLED) return; // The patterns can take quadratic time.
  prose.replaceChildren(...pieces(text, BLOCK, block, (rest) => pieces(rest, INLINE, span, (plain) => [plain])));
}
