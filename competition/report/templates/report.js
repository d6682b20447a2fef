// The address holds the whole view, as in #split=dev&type=commonsense&errors=on&open=12,4.
// Users' text enters the page only as text nodes.
const PAGE = 25; // questions
const TIED = -1; // in place of a member's choice
const PAUSE = 1000; // milliseconds; an edit after a longer pause starts a new search
const find = (selector) => document.querySelector(selector);
const form = find("form");
const menus = [...form.querySelectorAll("select")];
const tabs = [...document.querySelectorAll("nav a")];
const breakdownLinks = [...document.querySelectorAll(".split a, #findings a")];
let view; // the address, as URLSearchParams
let tab, data, topics; // of the split that is shown
let matches, highlight; // of the filters and the search
let lastKeystroke = null; // its time, while a search is being typed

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
    question.votes[i] === position ? [element("span", "vote", `${member} ${percent(question.voteShares[i])}`)] : []);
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
  const tags = ["id", ...topics].map((key) =>
    element("span", "tag", key === "scenario" ? marked(question[key]) : question[key]));
  const passage = element("p", "passage", marked(data.passages[question.passage] || "There is no passage."));
  const details = element("details", "", element("summary", "", marked(question.text), " ", ...tags), passage);
  const answers = question.answers.map((_, position) => answer(question, position));
  const node = element("article", "", details, element("ul", "", ...answers));
  const tied = data.members.filter((_, i) => question.votes[i] === TIED);
  if (tied.length) node.append(element("p", "tied muted", `Tied between answers: ${tied.join(", ")}`));

  // The passage starts open when nothing else shows why the question was found.
  const marks = node.querySelectorAll("mark").length;
  const startsOpen = marks > 0 && marks === passage.querySelectorAll("mark").length;
  const key = startsOpen ? "closed" : "open"; // the address lists only what the reader changed
  const isListed = () => view.getAll(key).includes(question.id);
  details.open = startsOpen !== isListed();
  details.ontoggle = () => {
    const changed = details.open !== startsOpen;
    if (!details.isConnected || changed === isListed()) return;
    if (changed) view.append(key, question.id);
    else view.delete(key, question.id);
    history.replaceState({}, "", `#${view}`);
  };
  node.dataset.id = question.id;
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

// Phones and word processors curl quotation marks, and people type ids as "12, 4".
const normalised = (text) => text.trim().toLowerCase().replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"');
const asName = (text) => normalised(text).replace(/\s*,\s*/g, ",");

// A regular expression for a word or phrase, with any apostrophe and any spacing.
function pattern(term) {
  return term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+").replace(/'/g, "['‘’ʼ]");
}

// A test for questions. An id or a group's whole name is exact; other words are free text.
function searcher(search) {
  highlight = null;
  const terms = [...normalised(search).matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => pattern(phrase ?? word));
  if (!terms.length) return () => true;

  const name = asName(search);
  const isNamed = (question) => question.names.includes(name);
  if (data.questions.some(isNamed)) return isNamed;

  highlight = new RegExp(`(${terms.sort((a, b) => b.length - a.length).join("|")})`, "i");
  const tests = terms.map((term) => {
    const expression = new RegExp(term, "i");
    const has = (text) => expression.test(text);
    const inPassage = data.passages.map(has);
    return (question) =>
      inPassage[question.passage] || has(question.text) || question.answers.some(has) || has(question.scenario ?? "");
  });
  return (question) => tests.every((test) => test(question));
}

const chosenFinding = () => data.findings.find((finding) => finding.check === view.get("finding"));

// Those of the questions that an audit's finding is about, in the finding's order.
function ofFinding(questions) {
  if (!chosenFinding()) return questions;
  const byId = new Map(questions.map((question) => [question.id, question]));
  return chosenFinding().questions.flatMap((id) => byId.get(id) ?? []);
}

function filter() {
  const chosen = topics.filter((topic) => view.get(topic));
  const searched = data.questions.filter(searcher(view.get("search") ?? ""));
  const filtered = ofFinding(searched).filter((question) => chosen.every((topic) => question[topic] === view.get(topic)));
  const errors = filtered.filter(isError);
  matches = form.errors.checked ? errors : filtered;
  find("#errors").textContent = `(${number(errors.length)})`;
  const count = `${number(matches.length)} of ${number(data.questions.length)} questions.`;
  find("#count").textContent = [count, advice(searched.length), ...ignoredFilters()].join(" ");
}

function advice(searchedCount) {
  if (matches.length) return "Open one to read its passage.";
  if (!searchedCount) return "No question has all of these words. Try fewer words, or part of a word.";
  if (view.get("search")) return `The search finds ${number(searchedCount)}, but the other filters hide them.`;
  return "No question passes all of these filters.";
}

// A filter stays in the address while a split that cannot apply it is shown.
function ignoredFilters() {
  const unknown = menus.map((menu) => menu.name).filter((topic) => view.get(topic) && !topics.includes(topic));
  const notes = unknown.map((topic) => `This split has no ${topic}, so that filter is not applied.`);
  if (view.get("finding") && !chosenFinding()) notes.push("This split has no such finding, so that filter is not applied.");
  if (view.has("errors") && !data.scored) notes.push("This split is not scored, so it has no errors to show.");
  return notes;
}

// Showing the view that the address describes

function openSplit(wanted) {
  tab = wanted;
  for (const other of tabs) {
    other.setAttribute("aria-current", other === tab);
    find(`#${other.dataset.split}`).hidden = other !== tab;
  }
  data = JSON.parse(find(`#${tab.dataset.split} script`).textContent);
  topics = menus.map((menu) => menu.name).filter((topic) => topic in data.questions[0]);
  for (const question of data.questions) question.names = ["id", ...topics].map((key) => asName(question[key]));
  for (const menu of menus) {
    const known = topics.includes(menu.name);
    const names = new Set(known ? data.questions.map((question) => question[menu.name]) : []);
    menu.replaceChildren(new Option("all", ""));
    for (const name of [...names].sort()) menu.add(new Option(name, name));
    menu.parentNode.hidden = !known;
  }
  form.errors.parentNode.hidden = !data.scored;
}

function showHeading() {
  const finding = chosenFinding();
  const order = `, ${data.scored ? "most confident errors" : "least sure"} first`;
  find("#heading").textContent = `The ${tab.textContent} questions${finding ? " behind a finding" : order}`;
  find("#finding").textContent = finding?.summary ?? "";
  find("#finding").hidden = !finding;
}

// The current filters with some changes; an empty value removes one.
function address(changes) {
  const names = ["finding", "search", ...menus.map((menu) => menu.name), "errors"];
  const current = Object.fromEntries(names.map((name) => [name, view.get(name)]));
  const values = Object.entries({ split: tab.dataset.split, ...current, ...changes });
  return `#${new URLSearchParams(values.filter(([, value]) => value))}`;
}

function showAddress() {
  view = new URLSearchParams(location.hash.slice(1));
  const wanted = tabs.find((other) => other.dataset.split === view.get("split")) ?? tabs[0];
  if (wanted !== tab) openSplit(wanted);
  view.set("split", tab.dataset.split);

  const search = view.get("search") ?? "";
  if (form.search.value !== search) form.search.value = search;
  for (const menu of menus) {
    const name = view.get(menu.name) ?? "";
    menu.value = name;
    if (menu.value !== name) menu.add(new Option(name, name, false, true)); // not in this split
  }
  form.errors.checked = data.scored && view.has("errors");
  for (const other of tabs) other.href = address({ split: other.dataset.split });
  find("#clear").href = `#split=${tab.dataset.split}`;
  find("#clear").hidden = address() === find("#clear").hash;

  showHeading();
  filter();
  find("#questions").replaceChildren();
  showUpTo(Number(view.get("shown")) || PAGE);
}

// History. Entries that this page has shown have a state, and the browser restores their scrolling.

function visit(hash, method = "pushState") {
  history[method]({}, "", hash);
  lastKeystroke = null;
  showAddress();
}

function showHistoryEntry() {
  lastKeystroke = null;
  showAddress();
  if (history.state) {
    breakdownLinks[history.state.link]?.focus({ preventScroll: true });
    return;
  }
  // A typed or shared address: go to the questions if it says anything about them.
  history.replaceState({}, "", `#${view}`);
  if ([...view.keys()].every((key) => key === "split")) return;
  find("#browser").scrollIntoView();
  const lastOpened = view.getAll("open").at(-1);
  [...find("#questions").children].find((node) => node.dataset.id === lastOpened)?.scrollIntoView({ block: "nearest" });
}

// Typing on, or correcting a letter at once, stays in one history entry, so Back skips it.
function continuesSearch(time) {
  if (lastKeystroke === null) return false;
  const [before, now] = [view.get("search") ?? "", form.search.value];
  const isCorrection = Math.abs(now.length - before.length) === 1 && time - lastKeystroke < PAUSE;
  return now.startsWith(before) || isCorrection;
}

form.oninput = ({ target, timeStamp }) => {
  const value = target === form.errors ? target.checked && "on" : target.value;
  const isSearch = target === form.search;
  visit(address({ [target.name]: value }), isSearch && continuesSearch(timeStamp) ? "replaceState" : "pushState");
  if (isSearch) lastKeystroke = timeStamp;
};
form.search.onchange = () => (lastKeystroke = null); // Enter, or leaving the box
form.onsubmit = (event) => event.preventDefault();

find("#skip").onclick = () => {
  find("#browser").scrollIntoView();
  form.search.focus();
};
find("#more").onclick = () => {
  const shown = find("#questions").childElementCount + PAGE;
  view.set("shown", shown);
  history.replaceState({}, "", `#${view}`);
  showUpTo(shown)[0].querySelector("summary").focus();
};
document.onclick = (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return; // these open a new window
  event.preventDefault();
  const position = breakdownLinks.indexOf(link);
  history.replaceState({ link: position }, "");
  visit(link.hash);
  if (position < 0) return;
  find("#browser").scrollIntoView();
  find("#heading").focus();
};
window.onpopstate = showHistoryEntry;
showHistoryEntry();
