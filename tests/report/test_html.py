"""report.html in a real browser, for runs of made-up votes."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from competition.report.html import render
from competition.report.summary import measure
from competition.run import Predictions, Run
from competition.scoring.metrics import QuestionIndex
from features.corpus import softmax
from features.records import Answer, Passage, Question

MARKUP = "</script><img src=x onerror=alert(1)><!--"
SCENARIOS = ["making tea", "making tea for two", "taking a bath & a nap", MARKUP]
QUESTIONS = [("Did Ann wait?", "text"), ("Who came in?", "commonsense"), ("Was it A or B?", "text")]


def passages(count=20, answers=2):
    choices = [
        Answer(str(n), f"It was the neighbour from number {n}", n == 0) for n in range(answers)
    ]
    asked = [Question(str(n), q, tuple(choices), kind) for n, (q, kind) in enumerate(QUESTIONS)]
    return [
        Passage(str(n), f"Ann was making tea in room {n}. {MARKUP}", (*asked,), SCENARIOS[n % 4])
        for n in range(count)
    ]


def outcome(asked, labels):
    index, random = QuestionIndex(asked), np.random.default_rng(0)
    shared = index.correct + random.normal(size=len(index.correct))

    def vote():
        return softmax(shared + random.normal(size=len(shared)), index.questions)

    votes = {label: vote() for label in labels}
    muted = {"word matches": vote(), "negation": vote()}
    return Predictions(asked, votes, np.mean([*votes.values()], axis=0), None, muted)


def run(command="submit", labels=("trian/0", "trian/1", "lexical/0"), **splits):
    splits = splits or {"dev": passages(), "test": passages(8)}
    return Run({"command": command}, {s: outcome(p, labels) for s, p in splits.items()}, {})


def cv():
    found = run("cv", oof=passages(), dev=passages(2), test=unlabelled())
    oof = found.predictions["oof"]
    folds = np.arange(len(oof.ensemble)) // 24
    return replace(found, predictions={**found.predictions, "oof": replace(oof, folds=folds)})


def unlabelled():
    return [replace(passage.unlabelled(), text="", scenario="") for passage in passages()]


def seeds(count):
    return [f"{('trian', 'lexical', 'zmu-bilstm-attention')[n % 3]}/{n}" for n in range(count)]


RUNS = {
    "cv": cv,
    "blend": lambda: run("blend", [f"cv-1a2b3c4d/{label}" for label in seeds(5)] + ["outside"]),
    "unlabelled": lambda: run("predict", test=unlabelled()),
    "one member": lambda: run(labels=["4lang/0"]),
    "18 members": lambda: run(labels=seeds(18)),
    "100 members": lambda: run(labels=seeds(100), test=passages(6)),
    "five answers": lambda: run(test=passages(answers=5)),
}


def measured(found):
    """The run's metrics, as if each TriAN had been trained."""
    metrics = measure(found, 61)
    for number, (label, system) in enumerate(metrics["systems"].items()):
        if "trian" in label:
            differs = ["", "dropout=0.25 passage_lstm=False vectors=both"][number % 2]
            system.update(losses=[0.8, 0.6, 0.5 - number % 2 / 10], seconds=75, differs=differs)
    return metrics


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(offline=True)


@pytest.fixture
def show(tab, tmp_path):
    def show(found, metrics=None):
        path = tmp_path / "report.html"
        path.write_text(render(found, metrics or measured(found)), encoding="utf-8")
        tab.set_viewport_size({"width": 1280, "height": 900})
        tab.goto(path.as_uri())
        return tab

    trouble = []
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("requestfailed", lambda request: trouble.append(request.url))
    yield show
    assert trouble == []


def expect_count(page, count):
    expect(page.locator("#count")).to_have_text(re.compile(f"^{count} questions"))


def tags(page, position):
    return set(page.locator(f".tag:nth-of-type({position + 2})").all_inner_texts())


@pytest.mark.parametrize("name", RUNS)
def test_every_kind_of_run_is_readable_at_every_width(show, name):
    found = RUNS[name]()
    page = show(found)
    members = len(found.predictions["test"].by_system)
    assert page.locator("#leaderboard .label").count() == members + (members > 1)
    for split in found.predictions:
        page.click(f"nav [data-split={split}]")
        expect(page.locator(f"#{split}")).not_to_have_attribute("hidden", "")
        page.locator("summary").first.click()
        for width in 400, 640, 1280:
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert page.locator("li > :nth-child(2)").first.bounding_box()["height"] < 50
        assert not {"nan", "nan%", "NaN%", "None", "undefined"} & {*page.inner_text("body").split()}


def test_the_leaderboard_is_ranked_and_tells_members_apart(show):
    page = show(RUNS["18 members"]())
    cells = page.locator("#leaderboard tbody td:nth-child(4)").all_inner_texts()
    accuracies = [float(cell.partition("%")[0]) for cell in cells]
    assert accuracies == sorted(accuracies, reverse=True)
    assert "dropout=0.25" in page.inner_text("#leaderboard tr:has-text('trian/3')")


def test_figures_are_titled(show):
    page = show(run())
    titles = {title.partition(":")[0] for title in page.locator("h2:visible").all_inner_texts()}
    assert {"Calibration", "By scenario", "Feature groups", "Agreement between members"} <= titles
    axes = page.locator("#dev .axis").all_text_contents()
    assert axes == ["confidence", "accuracy", "members", "accuracy", "epoch", "training loss"]


def test_a_blend_is_not_charted_on_the_questions_that_fitted_its_weights(show):
    page = show(replace(cv(), settings={"command": "blend"}))
    assert "Ensemble size" not in page.text_content("#oof")
    assert "Ensemble size" in page.text_content("#dev")


def test_a_breakdown_leads_to_its_questions(show):
    page = show(run())
    for name, position, count in ("yes/no", 1, 20), ("commonsense", 2, 20), (SCENARIOS[2], 3, 15):
        page.locator("#dev").get_by_role("link", name=name, exact=True).click()
        expect(page.locator(".tag").nth(position)).to_have_text(name)
        expect_count(page, f"{count} of 60")
        assert tags(page, position) == {name}
        expect(page.locator("#heading")).to_be_in_viewport()


def test_names_and_ids_are_searched_exactly_and_other_words_are_marked(show):
    page = show(run())
    for search, count in ("Making tea", 15), ("yes/no", 20), ("1,1", 1), ("(", 60), ("zebra", 0):
        page.fill("[name=search]", search)
        expect_count(page, f"{count} of 60")
    page.fill("[name=search]", 'came "room 7."')
    expect_count(page, "1 of 60")
    assert page.locator("mark").all_text_contents() == ["came", "room 7."]


def test_errors_come_first_and_can_be_shown_alone(show):
    found = run()
    score = measured(found)["systems"]["ensemble"]["dev"]
    errors = score["total"] - score["right"]
    page = show(found)
    assert page.inner_text("#errors") == f"({errors})"
    assert page.locator(f"article:nth-child(-n+{errors}) .wrong").count() == errors
    page.check("[name=errors]")
    assert page.locator("article").count() == page.locator(".wrong").count() == errors


def test_reloading_and_going_back_keep_the_view(show):
    page = show(run())
    page.click("nav [data-split=test]")
    expect_count(page, "24 of 24")
    page.select_option("[name=type]", "text")
    page.locator("[name=search]").press_sequentially("wait")
    page.reload()
    expect_count(page, "8 of 24")
    assert page.input_value("[name=search]") == "wait"
    assert page.inner_text("#heading").startswith("The test questions")
    page.go_back()
    expect_count(page, "16 of 24")
    assert (page.input_value("[name=search]"), page.input_value("[name=type]")) == ("", "text")


def test_show_more_moves_the_focus_to_the_first_new_question(show):
    page = show(run())
    page.press("#more", "Enter")
    expect(page.locator("summary").nth(25)).to_be_focused()
    page.reload()
    assert page.locator("article").count() == 50


def test_a_narrow_vote_counts_for_one_answer(show):
    votes = {"a/0": np.tile([0.496, 0.504], 3), "b/0": np.tile([0.9, 0.1], 3)}
    dev = Predictions(passages(1), votes, np.mean([*votes.values()], axis=0))
    first = show(Run({"command": "submit"}, {"test": dev}, {})).locator("article").first
    voters = [row.locator(".vote").all_inner_texts() for row in first.locator("li").all()]
    assert voters == [["b/0 90.0%"], ["a/0 50.4%"]]


def test_markup_stays_text(show):
    page = show(run())
    assert MARKUP in page.locator(".passage").first.text_content()
    page.locator("#dev").get_by_role("link", name=MARKUP).click()
    expect_count(page, "15 of 60")
    assert page.locator("img").count() == 0


def test_the_page_does_not_depend_on_the_labels_of_an_unscored_split():
    found = run()
    metrics = measured(found) | {"scored": ["dev"]}
    test = replace(found.predictions["test"], passages=[p.unlabelled() for p in passages(8)])
    blind = replace(found, predictions={**found.predictions, "test": test})
    assert render(found, metrics) == render(blind, metrics)


def test_a_run_without_questions_lists_its_members(show):
    page = show(Run({"command": "fit"}, {}, {}), measured(run()) | {"scored": []})
    assert page.locator("h2").all_inner_texts() == ["Members", "Learning curves"]
