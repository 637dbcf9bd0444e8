// Ranking as `nxm search` does: BM25 over the stems of key, introduction, text and paths.
const WEIGHTS = [2, 1, 0.5, 1];
const [SATURATION, BY_LENGTH] = [1.2, 0.75];
const HUMP = /(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g;
const UNSPACED = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Myanmar}\p{sc=Khmer}\p{sc=Hira}\p{sc=Kana}\p{sc=Han}\p{sc=Hang}]/gu;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const FOLDED = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", ς: "σ" };
const spellings = new Map();

function plain(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "");
  return bare.replace(/[ßøłđıæœς]/g, (letter) => FOLDED[letter]).normalize("NFC");
}

const stems = (text) => (plain(text).replace(UNSPACED, " $& ").match(WORD) ?? []).map(stem);

// A word's stems with an identifier split into its words, and then whole if that differs.
function spelled(word) {
  if (!spellings.has(word)) spellings.set(word, [...new Set([word.replace(HUMP, " "), word])].map(stems));
  return spellings.get(word);
}

// Each field is its stems between spaces, so that a phrase is found as a substring.
function indexed(memory) {
  if (memory.index) return memory.index;
  const texts = [memory.key, memory.line, memory.text, [...memory.places, ...memory.guards].join(" ")];
  const fields = texts.map((text) => {
    const words = (text.match(WORD) ?? []).map(spelled);
    return [...words.flatMap(([parts]) => parts), ...words.flatMap(([, whole]) => whole ?? [])];
  });
  const size = fields.reduce((sum, field) => sum + field.length, 0);
  return (memory.index = { fields: fields.map((field) => ` ${field.join(" ")} `), size, texts });
}

function frequency({ fields }, phrase) {
  let sum = 0;
  fields.forEach((field, at) => {
    for (let found = field.indexOf(phrase); found >= 0; found = field.indexOf(phrase, found + 1)) sum += WEIGHTS[at];
  });
  return sum;
}

// Each term is a list of phrases, of which any will do.
function ranked(memories, terms, fewest) {
  const rows = memories.map((memory) => ({ memory, index: indexed(memory), score: 0, terms: new Set() }));
  const usual = rows.reduce((sum, row) => sum + row.index.size, 0) / rows.length;
  for (const term of terms) {
    for (const phrase of term) {
      const holders = rows.map((row) => [row, frequency(row.index, phrase)]).filter(([, count]) => count);
      const rarity = Math.max(1e-6, Math.log((rows.length - holders.length + 0.5) / (holders.length + 0.5)));
      for (const [row, count] of holders) {
        const damping = SATURATION * (1 - BY_LENGTH + (BY_LENGTH * row.index.size) / usual);
        row.score += (rarity * count) / (count + damping);
        row.terms.add(term);
      }
    }
  }
  const hits = rows.filter((row) => row.terms.size >= Math.max(fewest, 1));
  return hits.sort((a, b) => b.score - a.score || (a.memory.key < b.memory.key ? -1 : 1)).map((row) => row.memory);
}

// Ever wider: all the words, their beginnings, any of them, and at last any part of a word.
function search(memories, query) {
  const typed = [...new Set(query.split(/[\s,;、。，]+/).filter(Boolean))];
  const words = typed.map(spelled).filter(([parts]) => parts.length);
  const whole = words.map((word) => word.map((each) => ` ${each.join(" ")} `));
  const begun = whole.map((phrases) => [phrases.at(-1).trimEnd()]);
  for (const terms of [whole, begun]) {
    const hits = ranked(memories, terms, terms.length);
    if (hits.length) return { hits };
  }
  const parts = new Set(words.flat(2).map((each) => ` ${each} `));
  const hits = ranked(memories, [...new Set([...whole.flat(), ...parts])].map((phrase) => [phrase]), 1);
  if (hits.length) return { hits, isPartial: true };
  const holds = (text) => typed.every((word) => text.includes(plain(word)));
  return { hits: memories.filter((memory) => holds(plain(indexed(memory).texts.join(" ")))) };
}
