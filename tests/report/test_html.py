"""report.html in a real browser, for runs of made-up probabilities."""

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
CLIPPED_TABLES = """[...document.querySelectorAll(".scroll")].filter(
    (box) => box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth).length"""


def passages(count=20, answers=2):
    choices = [
        Answer(str(n), f"It was the neighbour from number {n}", n == 0) for n in range(answers)
    ]
    asked = [Question(str(n), q, tuple(choices), kind) for n, (q, kind) in enumerate(QUESTIONS)]
    return [
        Passage(
            str(n),
            f"Ann was making tea in room {n}. She didn't sit. {MARKUP}",
            (*asked,),
            SCENARIOS[n % 4],
        )
        for n in range(count)
    ]


def predictions(asked, labels):
    index, random = QuestionIndex(asked), np.random.default_rng(0)
    shared = index.correct + random.normal(size=len(index.correct))

    def vote():
        return softmax(shared + random.normal(size=len(shared)), index.questions)

    votes = {label: vote() for label in labels}
    ablated = {f"feature_group_{number}": vote() for number in range(15)}
    return Predictions(asked, votes, np.mean([*votes.values()], axis=0), None, ablated)


def run(command="submit", labels=("trian/0", "trian/1", "lexical/0"), **splits):
    splits = splits or {"dev": passages(), "test": passages(8)}
    return run_of(command, {split: predictions(asked, labels) for split, asked in splits.items()})


def run_of(command, by_split):
    """The systems count as outside ones, which need no trained weights."""
    weights = {label: 1.0 for split in by_split.values() for label in split.by_system}
    return Run({"command": command}, by_split, {}, outside=weights)


def cv():
    example = run("cv", oof=passages(), dev=passages(2), test=unlabelled())
    oof = example.predictions["oof"]
    folds = np.arange(len(oof.ensemble)) // 24
    return replace(example, predictions={**example.predictions, "oof": replace(oof, folds=folds)})


def unlabelled():
    return [replace(passage.unlabelled(), text="", scenario="") for passage in passages()]


def seeds(count):
    return [f"{('trian', 'lexical', 'zmu-bilstm-attention')[n % 3]}/{n}" for n in range(count)]


RUNS = {
    "cv": cv,
    "blend": lambda: run("blend", [f"cv-1a2b3c4d/{label}" for label in seeds(5)] + ["outside"]),
    "unlabelled": lambda: run("predict", test=unlabelled()),
    "one member": lambda: run(labels=["4lang/0"]),
    "nine members": lambda: run(labels=seeds(9), dev=passages(), test=passages(8)),
    "18 members": lambda: run(labels=seeds(18)),
    "100 members": lambda: run(labels=seeds(100), test=passages(6)),
    "five answers": lambda: run(test=passages(answers=5)),
}


def measured(example):
    """The run's metrics, as if each TriAN had been trained."""
    metrics = measure(example, 61)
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
    def show(example, metrics=None, findings=()):
        path = tmp_path / "report.html"
        path.write_text(render(example, metrics or measured(example), findings), encoding="utf-8")
        tab.set_viewport_size({"width": 1280, "height": 900})
        tab.goto(path.as_uri())
        return tab

    def note(problem):
        trouble.append(problem)

    trouble = []
    for event in "pageerror", "requestfailed":
        tab.on(event, note)
    yield show
    for event in "pageerror", "requestfailed":
        tab.remove_listener(event, note)
    assert trouble == []


def expect_count(page, count):
    expect(page.locator("#count")).to_have_text(re.compile(f"^{count} questions"))


def tags(page, position):
    return set(page.locator(f".tag:nth-of-type({position + 2})").all_inner_texts())


@pytest.mark.parametrize("name", RUNS)
def test_every_kind_of_run_is_readable_at_every_width(show, name):
    example = RUNS[name]()
    page = show(example)
    members = len(example.predictions["test"].by_system)
    assert page.locator("#leaderboard .label").count() == members + (members > 1)
    for split in example.predictions:
        page.click(f"nav [data-split={split}]")
        expect(page.locator(f"#{split}")).not_to_have_attribute("hidden", "")
        page.locator("summary").first.click()
        for width in 390, 768, 820, 1280:
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert page.locator("li > :nth-child(2)").first.bounding_box()["height"] < 50
            assert page.evaluate(CLIPPED_TABLES) == 0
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
    example = run()
    score = measured(example)["systems"]["ensemble"]["dev"]
    errors = score["total"] - score["right"]
    page = show(example)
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
    first = show(run_of("submit", {"test": dev})).locator("article").first
    voters = [row.locator(".vote").all_inner_texts() for row in first.locator("li").all()]
    assert voters == [["b/0 90.0%"], ["a/0 50.4%"]]


def test_a_tied_member_votes_for_no_answer(show):
    votes = {"a/0": np.full(6, 0.5), "b/0": np.tile([0.9, 0.1], 3)}
    test = Predictions(passages(1), votes, np.mean([*votes.values()], axis=0))
    first = show(run_of("submit", {"test": test})).locator("article").first
    assert first.locator(".tally").all_inner_texts() == ["1 of 2 members"]
    assert first.locator(".tied").inner_text() == "Tied between answers: a/0"


def test_a_shared_address_gives_the_same_view(show):
    page = show(run())
    page.select_option("[name=type]", "text")
    page.locator("summary").nth(12).click()
    expect(page).to_have_url(re.compile("open="))
    address, opened = page.url, page.inner_text("details[open] summary")
    page.goto("about:blank")
    page.goto(address)
    expect_count(page, "40 of 60")
    assert page.locator("details[open] summary").all_inner_texts() == [opened]
    expect(page.locator("details[open] .passage")).to_be_in_viewport()

    page.goto(address.partition("&open")[0])  # as if pasted into the same window
    expect(page.locator("details[open]")).to_have_count(0)
    expect(page.locator("[name=type]")).to_be_in_viewport()


def test_back_returns_to_the_breakdown(show):
    page = show(run())
    link = page.locator("#dev").get_by_role("link", name="yes/no")
    link.click()
    expect(link).not_to_be_in_viewport()
    page.go_back()
    expect_count(page, "60 of 60")
    expect(link).to_be_in_viewport()
    expect(link).to_be_focused()


@pytest.mark.parametrize("between", ["ControlOrMeta+a", "Enter" + " Backspace" * 4])
def test_back_returns_to_the_previous_search(show, between):
    page = show(run())
    search = page.locator("[name=search]")
    search.press_sequentially("wait")
    for key in between.split():
        search.press(key)
    search.press_sequentially("came")
    page.go_back()
    expect(search).to_have_value("wait")
    page.go_back()
    expect(search).to_have_value("")


def test_filters_stay_when_the_split_changes(show):
    page = show(run(dev=passages(), test=unlabelled()))
    page.fill("[name=search]", "wait")
    page.select_option("[name=scenario]", "making tea")
    page.click("nav [data-split=test]")
    expect_count(page, "20 of 60")
    assert "This split has no scenario" in page.inner_text("#count")
    page.click("nav [data-split=dev]")
    expect_count(page, "5 of 60")
    page.click("#clear")
    expect_count(page, "60 of 60")


def test_a_long_table_says_how_many_rows_it_has(show):
    page = show(run(labels=seeds(25), test=passages(2)))
    expect(page.locator("#leaderboard tbody tr:visible")).to_have_count(20)
    page.get_by_label("Show all 25 rows").check()
    expect(page.locator("#leaderboard tbody tr:visible")).to_have_count(25)


def test_the_ensemble_size_chart_starts_at_the_mean_member(show):
    submitted = run()
    *members, _ = measured(submitted)["systems"].values()
    mean = np.mean([member["dev"]["accuracy"] for member in members])
    chart = show(submitted).locator("#dev .card", has_text="Ensemble size")
    assert chart.locator("circle title").first.text_content() == f"accuracy: {mean:.1%} at 1"


def test_the_first_tab_stop_skips_to_the_search_and_focus_is_visible(show):
    page = show(run())
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_text("Skip to the questions")
    page.keyboard.press("Enter")
    expect(page.locator("[name=search]")).to_be_focused()
    is_visible = """() => {
        const focused = document.activeElement, box = focused.getClientRects()[0];
        const topmost = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        return focused.contains(topmost) && getComputedStyle(focused).outlineStyle !== "none";
    }"""
    for _ in range(8):  # back through the breakdowns
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(is_visible)


def test_searches_as_people_type_them(show):
    page = show(run())
    for search, count in ("didn’t", 60), ("12, 2", 1), ("taking a", 15), ("“room  7.”", 3):
        page.fill("[name=search]", search)
        expect_count(page, f"{count} of 60")


def test_a_search_without_results_says_why(show):
    page = show(run())
    page.fill("[name=search]", "zebra")
    expect(page.locator("#count")).to_contain_text("Try fewer words")
    page.fill("[name=search]", "wait")
    page.select_option("[name=type]", "commonsense")
    expect(page.locator("#count")).to_contain_text("finds 20, but the other filters hide them")


def test_scores_name_their_split_and_any_overlap_with_training(show):
    page = show(replace(run(), settings={"command": "predict", "seen": {"test": 6}}))
    titles = page.locator("#leaderboard th").all_inner_texts()
    assert {"dev", "dev log loss", "test*"} <= set(titles)
    assert "test accuracy*" in page.inner_text("header")
    assert page.inner_text(".warning").startswith("* 6 of the 8 test passages were in the training")


def test_an_outside_system_alone_has_no_time_and_no_ensemble_row(show):
    alone = run("outside", ["bert"], oof=passages())
    page = show(alone, measure(alone, 1))
    assert page.inner_text("h1") == "bert"
    assert page.locator("#leaderboard .label").all_inner_texts() == ["bert"]
    assert not {"time", "member"} & {*page.locator("#leaderboard th").all_inner_texts()}


def test_markup_stays_text(show):
    page = show(run())
    assert MARKUP in page.locator(".passage").first.text_content()
    page.locator("#dev").get_by_role("link", name=MARKUP).click()
    expect_count(page, "15 of 60")
    assert page.locator("img").count() == 0


def test_the_page_does_not_depend_on_the_labels_of_an_unscored_split():
    example = run()
    metrics = measured(example) | {"scored": ["dev"]}
    test = replace(example.predictions["test"], passages=[p.unlabelled() for p in passages(8)])
    blind = replace(example, predictions={**example.predictions, "test": test})
    assert render(example, metrics) == render(blind, metrics)


def test_a_run_without_questions_lists_its_members(show):
    page = show(Run({"command": "fit"}, {}, {}), measured(run()) | {"scored": []})
    assert page.locator("h2").all_inner_texts() == ["Members", "Learning curves"]


def test_an_audits_finding_leads_to_its_questions_in_its_order(show):
    questions = ["7,1", "left-out,0", "3,2"]
    finding = {"check": "copies", "split": "train", "level": "warning", "summary": MARKUP}
    page = show(cv(), findings=[finding | {"advice": "Merge them.", "questions": questions}])
    expect(page.locator("#findings")).to_contain_text(MARKUP)
    page.get_by_role("link", name="See 2 questions").click()
    expect_count(page, "2 of 60")
    expect(page.locator("#finding")).to_have_text(MARKUP)
    assert page.locator("article").evaluate_all("all => all.map(a => a.dataset.id)") == [
        "7,1",
        "3,2",
    ]
    page.get_by_role("link", name="test", exact=True).click()
    expect(page.locator("#count")).to_contain_text("no such finding")
    page.go_back()
    page.get_by_role("link", name="Clear the filters").click()
    expect_count(page, "60 of 60")
