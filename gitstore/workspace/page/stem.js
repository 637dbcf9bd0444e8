// Porter's stemming algorithm, by which the index of `nxm search` ignores English endings.
const endings = (list) => list.split(" ").map((rule) => rule.split(">"));
const COMPOUND = endings(
  "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e ousli>ous ization>ize " +
    "ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive biliti>ble logi>log",
);
const DERIVED = endings("icate>ic ative> alize>al iciti>ic ical>ic ful> ness>");
const LAST = endings("al> ance> ence> er> ic> able> ible> ant> ement> ment> ent> ou> ism> ate> iti> ous> ive> ize>");

// A c for each consonant and a v for each vowel.
function shape(word) {
  let made = "";
  for (const letter of word) made += "aeiou".includes(letter) || (letter === "y" && made.endsWith("c")) ? "v" : "c";
  return made;
}

const measure = (word) => shape(word).split("vc").length - 1;
const endsShort = (word) => shape(word).endsWith("cvc") && !/[wxy]$/.test(word);

function withoutEnding(word, rules, least) {
  const [ending, instead] = rules.find(([each]) => word.endsWith(each)) ?? [];
  const start = ending && word.slice(0, -ending.length);
  return ending && measure(start) >= least ? start + instead : word;
}

function withoutTense(word) {
  if (word.endsWith("eed")) return measure(word.slice(0, -3)) ? word.slice(0, -1) : word;
  const start = word.replace(/(ed|ing)$/, "");
  if (start === word || !shape(start).includes("v")) return word;
  if (/(at|bl|iz)$/.test(start)) return `${start}e`;
  if (/([^aeioulsz])\1$/.test(start)) return start.slice(0, -1);
  return measure(start) === 1 && endsShort(start) ? `${start}e` : start;
}

function stem(whole) {
  if (whole.length < 3 || whole.length > 64) return whole;
  let word = withoutTense(whole.replace(/(ss|i)es$|([^s])s$/, "$1$2"));
  if (word.endsWith("y") && shape(word.slice(0, -1)).includes("v")) word = `${word.slice(0, -1)}i`;
  word = withoutEnding(withoutEnding(word, COMPOUND, 1), DERIVED, 1);
  word = withoutEnding(word, /[st]ion$/.test(word) ? [["ion", ""]] : LAST, 2);
  const start = word.slice(0, -1);
  if (word.endsWith("e") && measure(start) > (endsShort(start) ? 1 : 0)) word = start;
  return word.endsWith("ll") && measure(word) > 1 ? word.slice(0, -1) : word;
}
