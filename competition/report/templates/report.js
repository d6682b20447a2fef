// The address holds the whole view, as in #split=dev&type=commonsense&errors=on.
// Users' text enters the page only as text nodes.
const PAGE = 25;
const find = (selector) => document.querySelector(selector);
const form = find("form");
const menus = [...form.querySelectorAll("select")];
const tabs = [...document.querySelectorAll("nav a")];
let tab, data, topics, matches, highlight, typing;

const percent = (perMille) => `${(perMille / 10).toFixed(1)}%`;
const number = (count) => count.toLocaleString("en");
const isError = (question) => data.scored && question.chosen !== question.right;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// Drawing a question

function marked(text) {
  const pieces = highlight ? text.split(highlight) : [text];
  return element("span", "", ...pieces.map((piece, i) => (i % 2 ? element("mark", "", piece) : piece)));
}

function answer(question, position) {
  const [right, chosen] = [position === question.right, position === question.chosen];
  const [style, sign] = right ? ["right", "✓"] : !chosen ? ["", ""] : data.scored ? ["wrong", "✗"] : ["", "→"];
  const voters = data.members.flatMap((member, i) =>
    question.votes[i] === position ? [element("span", "vote", `${member} ${percent(question.sureness[i])}`)] : []);
  const tally = element("span", "tally", `${voters.length} of ${data.members.length} members`);
  const row = element("li", `${style} ${chosen ? "chosen" : ""}`,
    element("span", "sign", sign),
    marked(question.answers[position]),
    element("span", "share", percent(question.shares[position])));
  row.style.setProperty("--share", percent(question.shares[position]));
  if (voters.length && data.members.length > 1) row.append(element("span", "votes muted", tally, ...voters));
  return row;
}

function article(question) {
  const tags = [question.id, ...topics.map((topic) => question[topic])].map((tag) => element("span", "tag", tag));
  const passage = element("p", "passage", marked(data.passages[question.passage] || "There is no passage."));
  const details = element("details", "", element("summary", "", marked(question.text), " ", ...tags), passage);
  const answers = question.answers.map((_, position) => answer(question, position));
  const node = element("article", "", details, element("ul", "", ...answers));
  // The passage opens when nothing else shows why the question was found.
  const marks = node.querySelectorAll("mark").length;
  details.open = marks > 0 && marks === passage.querySelectorAll("mark").length;
  return node;
}

function showUpTo(count) {
  const list = find("#questions");
  const added = matches.slice(list.childElementCount, count).map(article);
  for (const node of added) list.append(node);
  find("#more").hidden = count >= matches.length;
  return added;
}

// Filtering

// A test for questions. An id or a group's whole name is exact; other words are free text.
function searcher(search) {
  const wanted = search.trim().toLowerCase();
  const isNamed = (question) => ["id", ...topics].some((key) => question[key].toLowerCase() === wanted);
  const terms = [...wanted.matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) =>
    (phrase ?? word).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  highlight = null;
  if (!terms.length) return () => true;
  if (data.questions.some(isNamed)) return isNamed;
  highlight = new RegExp(`(${terms.sort((a, b) => b.length - a.length).join("|")})`, "i");
  const tests = terms.map((term) => {
    const pattern = new RegExp(term, "i");
    const has = (text) => pattern.test(text);
    const inPassage = data.passages.map(has);
    return (question) => inPassage[question.passage] || has(question.text) || question.answers.some(has);
  });
  return (question) => tests.every((test) => test(question));
}

function filter() {
  const chosen = menus.filter((menu) => menu.value).map((menu) => [menu.name, menu.value]);
  const found = data.questions
    .filter(searcher(form.search.value))
    .filter((question) => chosen.every(([topic, name]) => question[topic] === name));
  const errors = found.filter(isError);
  matches = form.errors.checked ? errors : found;
  find("#errors").textContent = `(${number(errors.length)})`;
  find("#count").textContent =
    `${number(matches.length)} of ${number(data.questions.length)} questions. Open one to read its passage.`;
}

// Keeping the page and its address in step

function openSplit(wanted) {
  tab = wanted;
  for (const other of tabs) {
    other.setAttribute("aria-current", other === tab);
    find(`#${other.dataset.split}`).hidden = other !== tab;
  }
  data = JSON.parse(find(`#${tab.dataset.split} script`).textContent);
  topics = menus.map((menu) => menu.name).filter((topic) => topic in data.questions[0]);
  for (const menu of menus) {
    const known = topics.includes(menu.name);
    const names = new Set(known ? data.questions.map((question) => question[menu.name]) : []);
    menu.replaceChildren(new Option("all", ""));
    for (const name of [...names].sort()) menu.add(new Option(name, name));
    menu.parentNode.hidden = !known;
  }
  form.errors.parentNode.hidden = !data.scored;
  find("#clear").href = tab.hash;
  find("#heading").textContent =
    `The ${tab.textContent} questions, ${data.scored ? "most confident errors" : "least sure"} first`;
}

function address(extra = {}) {
  const filters = [...new FormData(form)].filter(([, value]) => value);
  return `#${new URLSearchParams({ split: tab.dataset.split, ...Object.fromEntries(filters), ...extra })}`;
}

function showAddress() {
  const view = new URLSearchParams(location.hash.slice(1));
  const wanted = tabs.find((other) => other.dataset.split === view.get("split")) ?? tabs[0];
  if (wanted !== tab) openSplit(wanted);
  for (const field of [form.search, ...menus]) field.value = view.get(field.name) ?? "";
  for (const menu of menus) menu.value ||= ""; // "all", if this split lacks the name
  form.errors.checked = data.scored && view.has("errors");
  showForm(Number(view.get("shown")) || PAGE);
  typing = false;
}

function showForm(count) {
  filter();
  find("#questions").replaceChildren();
  find("#clear").hidden = address() === tab.hash;
  showUpTo(count);
}

form.oninput = ({ target }) => {
  // A search is one step of the history, however many letters it has.
  history[typing && target === form.search ? "replaceState" : "pushState"](null, "", address());
  typing = target === form.search;
  showForm(PAGE);
};
form.onsubmit = (event) => event.preventDefault();
find("#more").onclick = () => {
  const shown = find("#questions").childElementCount + PAGE;
  history.replaceState(null, "", address({ shown }));
  showUpTo(shown)[0].querySelector("summary").focus();
};
for (const link of document.querySelectorAll(".split a")) {
  link.onclick = () => {
    find("#browser").scrollIntoView();
    find("#heading").focus();
  };
}
window.onhashchange = showAddress;
showAddress();
if (!location.hash) history.replaceState(null, "", address());
