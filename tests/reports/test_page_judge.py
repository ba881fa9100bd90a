"""The Judge view: disputes, and the reader's own marks."""

import json

from playwright.sync_api import expect

from pytest_supportbot_evals.results.storage import load_record


def card(page, answer):
    """The one of the answers suite, which alone has evidence."""
    return page.locator(".marking", has_text=answer).filter(has_text="Be kind.")


def mark(page, answer, verdict):
    return card(page, answer).get_by_role("button", name=verdict)


def downloaded(page, count, path):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download marks ({count})").click()
    download.value.save_as(path)
    return path


def test_marks_download_as_a_dataset_that_calibrates_a_judge(visit, report, project):
    page = visit(report, "view=judge")
    expect(page.get_by_role("row", name="lax")).to_contain_text("0.0% 0/2")
    expect(page.get_by_role("row", name="Jury of 3")).to_contain_text("75.0% 3/4")
    mark(page, "Glad to help!", "Pass").click()
    mark(page, "As if you could read.", "Fail").click()
    downloaded(page, 2, project.path / "marks.jsonl")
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


def test_a_card_shows_what_the_judge_saw_and_nothing_that_gives_the_label_away(visit, report):
    shown = card(visit(report, "view=judge"), "Go away").inner_text()
    assert all(part in shown for part in ("Hello?", "Is polite.", "Be kind."))
    assert not any(part in shown for part in ("rude", "thinks so", "verdict"))


def test_marks_survive_a_double_click_a_second_tab_a_new_run_and_another_browser(
    visit, showcase, page_of, tmp_path
):
    run = load_record(showcase.path / "whole.json")
    first = visit(page_of(run), "view=judge")
    second = visit(page_of(run), "view=judge", beside=first)
    mark(first, "Glad to help!", "Pass").dblclick()
    mark(second, "Go away", "Fail").click()
    expect(mark(first, "Go away", "Fail")).to_have_attribute("aria-pressed", "true")

    later = page_of(run | {"started": "2030-01-01T00:00:00Z", "cases": run["cases"][::-1]})
    third = visit(later, "view=judge&marks=unmarked", beside=first)
    expect(third.locator(".marking")).to_have_count(6)
    marks = downloaded(third, 2, tmp_path / "marks.jsonl")

    elsewhere = visit(later, "view=judge")
    mark(elsewhere, "Yes.", "Pass").click()
    elsewhere.locator("[type=file]").set_input_files(marks)
    expect(elsewhere.get_by_role("button", name="Download marks (3)")).to_be_visible()
    mark(elsewhere, "Yes.", "Clear").click()
    expect(elsewhere.get_by_role("button", name="Download marks (2)")).to_be_visible()


def test_every_dispute_is_listed_with_the_answer_that_it_is_about(visit, project):
    def vote(request):
        model, prompt = request.json["model"], request.prompt
        if "SPLIT" in prompt and model == "c":
            return "no verdict here"
        fails = "BAD" in prompt or (model == "a" and ("ODD" in prompt or "SPLIT" in prompt))
        return json.dumps({"reason": "so", "verdict": "fail" if fails else "pass"})

    project.server.respond = vote
    project.test("""
        ANSWERS = {"two": ["fine", "BAD"], "lone": ["ODD"], "tied": ["SPLIT"]}
        ROWS = [{"id": name, "input": answers} for name, answers in ANSWERS.items()]

        @pytest.mark.golden(ROWS, judges=["a", "b", "c"])
        def test_calibration(case, judge):
            for answer in case.input:
                check(agrees(judge(answer, "Is polite."), "pass"))
    """)
    project.live("--html=report.html")
    page = visit(project.path / "report.html", "view=judge")
    expect(page.locator("h3:has(+ .disputes)")).to_contain_text(
        ["In dispute", "outvoted", "No verdict"]
    )
    expect(page.locator(".disputes a b")).to_have_text(["two", "lone", "tied"])
    expect(page.locator(".disputes [data-label=Answer]")).to_have_text(["BAD", "ODD", "SPLIT"])


def test_preferences_are_summed_up_and_a_simulated_customer_is_named(visit, project):
    def respond(request):
        if request.json["model"] == "c":
            return json.dumps({"message": "Order 7.", "done": True})
        return json.dumps({"reason": "It came first.", "verdict": "first"})

    project.server.respond = respond
    project.test("""
        @pytest.mark.golden([{"id": "a", "input": "Get a refund"}], judges=["j"], customer="c")
        def test_talk(case, customer, judge):
            talk = customer(lambda said: "Which order?", case.input, opening="Refund, please.")
            assert judge.prefers(talk.messages[-1]["content"], "Done.", "Helps.")
    """)
    project.live("--html=report.html")
    page = visit(project.path / "report.html")
    expect(page.get_by_role("row", name="flips")).to_contain_text("100.0% 1/1")
    page.locator("a.line").click()
    expect(page.locator(".bubble.user")).to_have_text(
        [
            "Turn 1, simulated customer Refund, please.",
            "Turn 2, simulated customer Order 7.",
        ]
    )
    expect(page.locator("dialog")).to_contain_text("The verdict changed with the order.")
    page.goto(f"{page.url.partition('#')[0]}#view=judge")
    expect(page.locator(".marking .documents")).to_have_text("reference: Done.")
