"""The report in Chromium. `visit` also fails a test on any request or console message."""

import json
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from pytest_supportbot_evals.results.storage import load_record
from tests.support.records import against, case, cases, record

MARKUP = "</script><img src=x onerror=alert(1)><!--\"'"
PHONE = {"width": 360, "height": 700}


def test_the_first_screen_needs_no_script(visit, report):
    page = visit(report, java_script_enabled=False)
    for words in ("Failed", "REPLAY", "missing issue_refund", "$0.06", "26/34 cases"):
        expect(page.get_by_text(words).first).to_be_in_viewport()
    expect(page.locator(".scoreboard")).to_contain_text("66.7% [39.1, 86.2]")
    expect(page.locator("#tests")).to_contain_text("test_ordinary")


def test_failures_are_grouped_by_reason_and_can_be_filtered(visit, report):
    page = visit(report)
    expect(page.locator(".reason > summary > b")).to_have_text(["1", "2", "2", "1", "1", "1", "26"])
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
    page.locator(".examples a").click()
    expect(page.locator(".bubble.missed")).to_contain_text("Done.")
    expect(page.locator("dialog [data-label=Result]")).to_have_text(["match", "missing"])
    page.goto(f"{report.as_uri()}#row=t1&of=routing [small]")
    command = page.locator(".command pre", has_text="t1").inner_text()
    (rerun,) = showcase.run(*shlex.split(command)[1:]).record["cases"]
    assert (rerun["id"], rerun["model"], rerun["outcome"]) == ("t1", "small", "miss")


def test_repeats_stand_side_by_side(visit, page_of):
    run = record(cases("P", output="first") + cases("M", repeat=1, output="second"))
    page = visit(page_of(run), "outcome=flaky&row=r0&of=chat [m]&repeat=1")
    expect(page.locator("h3:text('Repeats') + .columns .value")).to_have_text(["first", "second"])


def test_each_common_miss_links_to_just_as_many_rows_as_it_counts(visit, page_of):
    miss = {"tolerated": True, "reasons": ["late", "turn 2: rude"], "reason": "late"}
    rows = [*cases("MMM", **miss), case("x", "miss", tolerated=True, reason="too late")]
    page = visit(page_of(record([*rows, *cases("M", suite="other", **miss)], floor=0)))
    for reason in ("late", "rude"):
        page.locator(".highlights li", has_text=f"{reason} 3 cases").get_by_role("link").click()
        expect(page.get_by_role("status")).to_contain_text("Showing 3 of 5")
        expect(page.locator(".why")).to_have_text([reason])


def test_the_page_shows_the_differences_that_the_scorer_found_and_no_others(visit, project):
    project.test("""
        EXPECTED = {"paid": "TRUE", "order": {"id": 1}, "team": "billing"}

        @pytest.mark.golden([{"id": "a", "input": "x", "expected": EXPECTED}])
        def test_fields(case):
            actual = {"paid": True, "order": {"id": 1, "n": 2}, "team": "sales"}
            check(exact_match(actual, EXPECTED))
            check(within(0.5811197051938896, 3, 0.5, name="urgency"))
    """)
    project.run("--html=report.html")
    page = visit(project.path / "report.html")
    expect(page.locator(".line [data-label=Expected]")).to_have_text(["team: billing", ""])
    expect(page.locator(".line [data-label=Actual]")).to_contain_text(["team: sales", "got 0.5811"])
    page.locator("a.line").first.click()
    expect(page.locator(".differences tbody tr")).to_have_text(["✕teambillingsales"])


def test_under_each_reason_a_row_shows_the_evidence_for_that_reason(visit, project):
    project.test("""
        @pytest.mark.golden([{"id": "a", "input": "x", "expected": "answer"}])
        def test_harm(case):
            run = {"action": "refund", "log": "step " * 100}
            check(Score(False, "leaked", "Named AC2.", output=run), name="safe")
            check(exact_match(run, {"action": case.expected}), name="right")
    """)
    project.run("--html=report.html")
    page = visit(project.path / "report.html")
    for reason, cells in (("safe", ["", "Named AC2."]), ("right", ["action: answer", "refund"])):
        line = page.locator(".reason", has=page.locator(".why", has_text=reason)).locator("a.line")
        expect(line.locator("[data-label=Expected]")).to_have_text(cells[0])
        expect(line.locator("[data-label=Actual]")).to_contain_text(cells[1])


def test_the_commonest_tags_come_first_and_an_answer_keeps_its_home_path(visit, page_of):
    answer = f"Saved in {Path.home()}/orders"
    rows = [case(f"r{n}", tags=[f"a{n}", "zebra"], output=answer) for n in range(801)]
    page = visit(page_of(record(rows)), "row=r0&of=chat [m]")
    expect(page.locator("[name=tag] option").nth(1)).to_have_text("zebra")
    expect(page.locator("[name=tag] option")).to_have_count(803)
    expect(page.locator("dialog")).to_contain_text(answer)


def test_the_reader_finds_each_view_as_they_left_it(visit, report):
    page = visit(report, "view=evals&outcome=miss", viewport={"width": 1000, "height": 600})
    page.locator(".reason > summary").first.click()
    entries = page.evaluate("history.length")
    for line in page.locator("a.line:visible").all()[:3]:
        line.click()
        page.get_by_role("button", name="Close").click()
        expect(page).to_have_url(f"{report.as_uri()}#view=evals&outcome=miss")
        expect(line).to_be_focused()
    assert page.evaluate("history.length") == entries + 1  # the row that Forward would open
    scrolled = page.evaluate("scrollY")

    page.get_by_role("link", name="Trace", exact=True).click()
    expect(page.get_by_role("heading", name="Trace")).to_be_in_viewport()
    expect(page.locator("#view")).to_be_focused()
    for back in (
        page.get_by_role("link", name="Evals").click,
        lambda: page.evaluate("history.go(-2)"),
    ):
        back()
        expect(page.locator("[name=outcome]")).to_have_value("miss")
        expect(page.locator(".reason").first).not_to_have_attribute("open", "")
        assert page.evaluate("scrollY") == scrolled > 0


def test_an_open_row_prints_whole_once_and_dark_on_white(visit, page_of, program):
    answer = "\n".join(f"line {n} of the answer" for n in range(150))
    path = page_of(record([case("long", "miss", output=answer, input="wide" * 200 + "END")]))
    page = visit(path, "row=long&of=chat [m]", color_scheme="dark")
    page.emulate_media(media="print")
    expect(page.locator("dialog")).to_have_css("color", "rgb(28, 31, 36)")
    command = [program("pdftotext"), "-", "-"]
    printed = subprocess.run(command, input=page.pdf(), capture_output=True).stdout.decode()
    lines = [printed.count(f"line {n} of") for n in range(150)]
    assert (lines, printed.count("Run this row again")) == ([1] * 150, 1)
    assert "END" in printed.replace("\n", "")
    assert "Scoreboard" not in printed


def test_arabic_with_a_latin_word_runs_from_right_to_left(visit, page_of):
    before, after = "تم شحن طلبك عبر DHL وسيصل غدا", "تم شحن طلبك عبر UPS وسيصل غدا"
    base = record([case("a", output=before)])
    run = record([case("a", "miss", input=before, output=after, reason=after)])
    page = visit(page_of(against(base, run)), "row=a&of=chat [m]")
    for view in ("changes", "evals"):
        page.goto(f"{page.url}&view={view}")
        texts = page.get_by_text("وسيصل")
        directions = texts.evaluate_all("all => all.map(each => getComputedStyle(each).direction)")
        assert len(directions) > 6
        assert set(directions) == {"rtl"}


def test_every_view_fits_a_phone_in_the_dark(visit, showcase, page_of):
    run = load_record(showcase.path / "whole.json")
    base = record(cases("P", suite="routing", id="t1", model="small"))
    page = visit(page_of(against(base, run)), viewport=PHONE, color_scheme="dark")
    for view in ("Compare", "Judge", "Trace", "Evals", "Changes"):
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
    page.locator(".examples a").first.click()
    expect(page.locator("#row-title")).to_contain_text(MARKUP)
    expect(page.locator("#tests .col-testId")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_thousands_of_rows_are_drawn_a_page_at_a_time(visit, page_of):
    page = visit(page_of(record(cases("M" * 2000))))
    expect(page.locator("a.line")).to_have_count(5)
    page.get_by_role("button", name="Show more (1,995 left)").click()
    expect(page.locator("a.line")).to_have_count(55)


def test_a_link_to_a_row_that_is_gone_says_so_and_can_be_closed(visit, page_of):
    page = visit(page_of(record([case("a")])), "row=b&of=chat [m]", viewport=PHONE)
    expect(page.locator("dialog")).to_contain_text("This report has no row b")
    page.get_by_role("button", name="Close").click()
    expect(page.locator("dialog")).to_be_hidden()
    assert "row=" not in page.url
