"""The report in Chromium. `visit` also fails a test on any request or console message."""

import json
import shlex
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from pytest_supportbot_evals.core.files import write_atomically
from pytest_supportbot_evals.reports.page import render_page
from tests.support.records import case, cases, record

MARKUP = "</script><img src=x onerror=alert(1)><!--\"'"


@pytest.fixture
def report(showcase):
    return showcase.path / "report.html"


@pytest.fixture
def page_of(tmp_path):
    def write(*records):
        write_atomically(tmp_path / "made.html", render_page(*records))
        return tmp_path / "made.html"

    return write


def test_the_first_screen_needs_no_script(visit, report):
    page = visit(report, java_script_enabled=False)
    for words in ("Failed", "DEMO MODE (cached)", "missing issue_refund", "$0.06", "26/34 cases"):
        expect(page.get_by_text(words).first).to_be_in_viewport()
    expect(page.locator(".scoreboard")).to_contain_text("66.7% [39.1, 86.2]")
    expect(page.locator("#tests")).to_contain_text("test_ordinary")


def test_failures_are_grouped_largest_first_and_can_be_filtered(visit, report):
    page = visit(report)
    expect(page.locator(".reason > summary > b")).to_have_text(["2", "2", "1", "1", "1", "1", "26"])
    for name, value, left in [
        ("suite", "routing", 24),
        ("model", "small", 12),
        ("tag", "odd", 6),
        ("outcome", "miss", 4),
    ]:
        page.select_option(f"[name={name}]", value)
        expect(page.get_by_role("status")).to_contain_text(f"{left} of 34")
    page.get_by_role("searchbox").fill("TICKET 9")
    page.reload()
    expect(page.locator("a.line b")).to_have_text(["t9"])


def test_a_suite_is_broken_down_by_tag_metric_and_label(visit, report):
    page = visit(report)
    expect(page.get_by_role("row", name="odd")).to_contain_text("33.3% 2/6")
    expect(page.get_by_role("row", name="letters (mean)").locator("td")).to_have_text(["6", "7"])
    expect(page.locator(".matrix tbody tr").first.locator("td")).to_have_text(["2", "2", ""])


def test_a_row_opens_by_keyboard_and_its_link_can_be_shared(visit, report):
    page = visit(report, "view=evals&suite=wording")
    page.locator("a.line").press("Enter")
    expect(page.locator("dialog del")).to_have_text("30")
    shared = visit(report, page.url.partition("#")[2])
    expect(shared.locator("dialog ins")).to_have_text("60")
    expect(shared.locator("dialog")).to_contain_text("12345678901234567890")
    page.keyboard.press("Escape")
    expect(page).to_have_url(f"{report.as_uri()}#view=evals&suite=wording")
    expect(page.locator("a.line")).to_be_focused()


def test_a_row_shows_its_conversation_and_calls_and_its_command_reruns_it(visit, report, showcase):
    page = visit(report)
    page.locator(".highlights a").click()
    expect(page.locator(".bubble.missed")).to_contain_text("Done.")
    expect(page.locator("dialog td .pill")).to_have_text(["match", "missing"])
    page.goto(f"{report.as_uri()}#row=t1&of=routing [small]")
    command = page.locator(".command pre", has_text="t1").inner_text()
    (rerun,) = showcase.run(*shlex.split(command)[1:]).record["cases"]
    assert (rerun["id"], rerun["model"], rerun["outcome"]) == ("t1", "small", "miss")


def test_repeats_stand_side_by_side(visit, page_of):
    run = record(cases("P", output="first") + cases("M", repeat=1, output="second"))
    page = visit(page_of(run), "outcome=flaky&row=r0&of=chat [m]&repeat=1")
    expect(page.locator("h3:text('Repeats') + .columns .value")).to_have_text(["first", "second"])


def test_compare_lets_the_reader_pick_a_and_b(visit, report):
    page = visit(report)
    page.get_by_role("link", name="Compare").click()
    expect(page.locator(".sentence")).to_contain_text("+33 points more accurate (4 fixed, 0 broken")
    expect(page.locator("a.line b")).to_have_text(["t1", "t3", "t7", "t9"])
    expect(page.locator(".scatter .front")).to_have_count(2)
    page.select_option("[name=a]", "large")
    expect(page.locator(".sentence")).to_contain_text("costs 0.25x as much")


def test_compare_shows_the_base_branch(visit, page_of):
    page = visit(page_of(record(cases("PM"), floor=0.1), record(cases("PPP"))), "view=compare")
    expect(page.locator(".sentence")).to_contain_text("This change is 50 points less accurate")
    expect(page.locator(".callout")).to_contain_text("rows removed: r2")


def test_marks_download_as_a_dataset_that_calibrates_a_judge(visit, report, project):
    page = visit(report, "view=judge")
    expect(page.get_by_role("row", name="lax")).to_contain_text("0.0% 0/2")
    expect(page.get_by_role("row", name="Jury of 3")).to_contain_text("75.0% 3/4")
    expect(page.locator("a.line b")).to_have_text(["sly"])
    page.get_by_role("group", name="answers kind").get_by_role("button", name="Pass").click()
    page.get_by_role("group", name="answers sly").get_by_role("button", name="Fail").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download marks (2)").click()
    download.value.save_as(project.path / "marks.jsonl")
    project.server.respond = lambda request: json.dumps({"reason": "fine", "verdict": "pass"})
    project.test("""
        @pytest.mark.golden("marks.jsonl", judges=["j"])
        def test_marks(case, judge):
            said = judge(case["output"], case["rubric"], input=case.input, context=case["context"])
            assert agrees(said, case.expected)
    """)
    calibration = project.live().suite["calibration"]
    assert (calibration["tp"], calibration["fp"], calibration["cases"]) == (1, 1, 2)
    assert "Be kind." in project.server.requests[0].prompt


def test_the_trace_nests_a_call_inside_the_applications_span(visit, report):
    page = visit(report, "view=trace&suite=routing")
    page.locator(".choices a", has_text="routing [large]").first.click()
    expect(page.locator(".span .name")).to_contain_text(["route ticket", "large"])
    expect(page.locator(".span .name").last).to_have_attribute("style", "--depth:1")
    expect(page.locator(".span", has_text="route ticket")).to_contain_text("$0.004")


def test_every_view_fits_a_phone_in_the_dark(visit, report):
    page = visit(report, viewport={"width": 360, "height": 700}, color_scheme="dark")
    for view in ("Compare", "Judge", "Trace", "Evals"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator("nav [aria-current]")).to_have_text(view)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 19, 23)")
    page.locator("#theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 246, 243)")


@pytest.mark.parametrize("view", ["evals", "compare", "judge", "trace"])
def test_a_run_with_no_rows_still_draws(visit, page_of, view):
    expect(visit(page_of(record([])), f"view={view}").locator("#view .empty")).to_be_visible()


def test_markup_stays_text_everywhere(visit, project):
    project.server.respond = lambda request: json.dumps({"reason": MARKUP, "verdict": "fail"})
    project.rows([{"id": MARKUP, "input": MARKUP, "expected": {MARKUP: MARKUP}, "tags": [MARKUP]}])
    project.test(f"""
        M = {MARKUP!r}

        @pytest.mark.golden("rows.jsonl", models=[M], judges=["j" + M])
        @pytest.mark.parametrize("prompt", [M, "plain"])
        def test_evals(case, llm, judge, prompt):
            turn(M, llm.chat(M).text)
            metric(M, 1)
            check(Score(False, M, M, output=M))
            check(exact_match({{M: M + "!"}}, case.expected))
            check(trajectory([M], [M + "!"]))
            check(agrees(judge(M, M, context=M), "pass"))

        @pytest.mark.parametrize("text", [M])
        def test_ordinary(text):
            assert not text
    """)
    assert project.live("--html=report.html", "--junitxml=junit.xml").counts == (0, 2, 0)
    junit = ElementTree.parse(project.path / "junit.xml")
    assert ["<img src=x" in failure.text for failure in junit.iter("failure")] == [True] * 3
    page = visit(project.path / "report.html")
    for link in ("Compare", "Judge", "Trace", "Evals"):
        page.get_by_role("link", name=link, exact=True).click()
        expect(page.locator("nav [aria-current]")).to_have_text(link)
        expect(page.locator("#view")).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0
    page.locator(".highlights a").first.click()
    expect(page.locator("#row-title")).to_contain_text(MARKUP)
    expect(page.locator("#tests .col-testId")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_thousands_of_rows_are_drawn_a_page_at_a_time(visit, page_of):
    page = visit(page_of(record(cases("M" * 2000))))
    expect(page.locator("a.line")).to_have_count(5)
    page.get_by_role("button", name="Show more (1,995 left)").click()
    expect(page.locator("a.line")).to_have_count(55)


def test_a_link_to_a_row_that_is_gone_says_so(visit, page_of):
    page = visit(page_of(record([case("a")])), "row=b&of=chat [m]")
    expect(page.locator("dialog")).to_contain_text("This report has no row b")
