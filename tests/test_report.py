"""report.html in a real browser."""

import shutil

import pytest
from conftest import INPUTS
from playwright.sync_api import sync_playwright

from competition.cli import main
from competition.data.splits import SAMPLE

MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    folder = tmp_path_factory.mktemp("report")
    odd = (INPUTS / "odd-but-valid.xml").read_text(encoding="utf-8")
    (folder / "odd.xml").write_text(
        odd.replace("making tea", MARKUP.replace("<", "&lt;")), encoding="utf-8"
    )
    data = ["--data", SAMPLE, "--test", folder / "odd.xml", "--out", folder / "run"]
    assert main(["submit", "--model", "4lang", "--ensemble", "2", *map(str, data)]) == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        trouble = []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("requestfailed", lambda request: trouble.append(request.url))
        page.goto((folder / "run" / "report.html").as_uri())
        yield page
        assert trouble == []


def test_sections(page):
    assert page.locator("#leaderboard tr").count() == 4
    titles = page.locator("h2:visible").all_inner_texts()
    assert {"Ensemble size", "Calibration", "By scenario", "Agreement between members"} <= {*titles}


def test_errors_come_first_and_search_narrows(page):
    wrong = [article.locator(".wrong").count() for article in page.locator("article").all()]
    assert wrong == sorted(wrong, reverse=True)
    assert wrong[0] == 1
    page.fill("#search", "0,3")
    assert page.locator("article").count() == 1
    page.fill("#search", "")


def test_markup_stays_text(page):
    page.click("nav button[data-split=test]")
    assert "I typed <b>hello</b>" in page.locator("#questions").text_content()
    assert MARKUP in page.locator("#test").inner_text()
    assert page.locator("b, img").count() == 0
