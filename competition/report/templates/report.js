// Users' text enters the page only as text nodes.
const PAGE = 25;
const find = (selector) => document.querySelector(selector);
let data, matches, shown;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function article(question) {
  const [story, scenario] = data.passages[question.passage];
  const names = ["", "ensemble", ...data.members].map((name) => element("th", "number", name));
  const rows = question.answers.map((text, position) => {
    const wrong = position === question.chosen && question.right !== null;
    const [style, mark] = position === question.right ? ["right", "✓ "] : wrong ? ["wrong", "✗ "] : ["", ""];
    const votes = question.votes[position].map((vote, voter) => {
      const leads = question.votes.every((other) => other[voter] <= vote);
      return element("td", leads ? "number leads" : "number muted", `${vote}%`);
    });
    return element("tr", "", element("td", `name ${style}`, mark + text), ...votes);
  });
  const title = element("summary", "", question.text, element("span", "muted", ` ${question.id} ${scenario}`));
  return element("article", "",
    element("details", "", title, element("p", "", story)),
    element("table", "", element("tr", "", ...names), ...rows));
}

function showMore() {
  find("#questions").append(...matches.slice(shown, (shown += PAGE)).map(article));
  find("#more").hidden = shown >= matches.length;
}

function search() {
  const words = find("#search").value.toLowerCase().split(/\s+/);
  const stories = data.passages.map((passage) => passage.join(" ").toLowerCase());
  matches = data.questions.filter((question) => {
    const own = [question.text, ...question.answers].join(" ").toLowerCase();
    const has = (word) => own.includes(word) || stories[question.passage].includes(word);
    return words.every((word) => word === question.id.toLowerCase() || has(word));
  });
  find("#count").textContent = `${matches.length} of ${data.questions.length} questions. Open one to read its story.`;
  find("#questions").replaceChildren();
  shown = 0;
  showMore();
}

function select(split) {
  for (const button of document.querySelectorAll("nav button")) {
    button.setAttribute("aria-pressed", button.dataset.split === split);
    find(`#${button.dataset.split}`).hidden = button.dataset.split !== split;
  }
  data = JSON.parse(find(`#${split} script`).textContent);
  search();
}

find("nav").onclick = ({ target }) => target.dataset.split && select(target.dataset.split);
find("#search").oninput = search;
find("#more").onclick = showMore;
select(find("nav button").dataset.split);
