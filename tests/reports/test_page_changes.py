"""The Changes and Compare views."""

from playwright.sync_api import expect

from tests.support.project import row
from tests.support.records import against, case, cases, record

SUITE = """
    @pytest.mark.golden("rows.jsonl", min_pass_rate=0)
    def test_chat(case, llm):
        system = {{"role": "system", "content": "You are a {tone} agent."}}
        reply = llm.chat([system, {{"role": "user", "content": case.input}}])
        assert "yes" in reply.text
"""


def test_edit_a_prompt_record_and_the_page_shows_what_that_did(visit, project):
    project.rows([row("lost"), row("kept")])
    project.test(SUITE.format(tone="patient"))
    project.record()
    project.test(SUITE.format(tone="brisk"))
    project.server.respond = lambda request: "no" if "lost" in request.prompt else "yes, sure"
    project.record("--html=report.html")
    page = visit(project.path / "report.html")
    expect(page.locator(".verdict")).to_contain_text("last result on this machine")
    expect(page.locator(".prompt h3")).to_have_text("System prompt 2 rows of chat")
    expect(page.locator(".prompt :is(del, ins)")).to_have_text(["patient", "brisk"])
    expect(page.locator(".change .value")).to_have_text(["yes", "no", "yes", "yes, sure"])
    expect(page.locator(".change ins")).to_have_text(["no", ", sure"])
    page.locator(".change a").first.click()
    expect(page.locator("dialog .side .value")).to_have_text(["yes", "no"])


def test_every_row_shows_what_it_was_and_every_suite_is_accounted_for(visit, page_of):
    calm = [case("a", suite="calm"), case("a", suite="still")]
    base = [case("fixed", "miss"), case("edited", input="old words"), case("gone", output="bye")]
    rows = [case("fixed"), case("edited", input="new words", digest="e"), case("new")]
    run = [*(each | {"model": "large"} for each in rows), *calm, case("a", suite="fresh")]
    page = visit(page_of(against(record([*base, *calm]), record(run))))
    expect(page.locator(".summaries li")).to_contain_text(
        ["base = m, now = large", "New in this run: fresh [m].", "No change: calm [m], still [m]."]
    )
    expect(page.locator("#view h3")).to_contain_text(["Fixed", "Edited", "Added", "Removed"])
    expect(page.locator(".change").first.locator(".value")).to_have_text(["no", "yes"])
    expect(page.locator("dd.edited")).to_have_text("old words → new words")
    expect(page.locator(".change").last.locator(".value")).to_have_text(["bye"])


def test_with_repeats_a_broken_row_shows_a_try_that_broke_and_the_counts(visit, page_of):
    rows = [
        case("a", outcome, variant=variant, repeat=repeat, output=f"{variant} {outcome}")
        for variant, outcomes in (("v1", "miss pass pass"), ("v2", "miss pass miss"))
        for repeat, outcome in enumerate(outcomes.split())
    ]
    page = visit(page_of(record(rows)), "view=compare")
    expect(page.locator(".side .value")).to_have_text(["v1 pass", "v2 miss"])
    expect(page.locator(".side h4")).to_contain_text(["passed 2 of 3", "passed 1 of 3"])


def test_compare_lets_the_reader_pick_a_and_b(visit, report):
    page = visit(report)
    page.get_by_role("link", name="Compare").click()
    expect(page.locator(".sentence")).to_contain_text("+33 points more accurate (4 fixed, 0 broken")
    expect(page.locator(".change a")).to_have_text(["t1", "t3", "t7", "t9"])
    expect(page.locator(".scatter .front")).to_have_count(2)
    page.select_option("[name=a]", "large")
    expect(page.locator(".sentence")).to_contain_text("costs 0.25x as much")


def test_errors_do_not_make_a_model_look_cheap(visit, page_of):
    dear = [
        c | {"cost": 0.002 * (c["outcome"] == "pass")} for c in cases("EEEEEEPPPP", model="dear")
    ]
    page = visit(page_of(record([*cases("P" * 10, model="cheap"), *dear])), "view=compare")
    expect(page.locator(".frontier tbody th")).to_have_text(
        ["1. cheap on the front", "2. dear 6 errors"]
    )
    expect(page.locator(".frontier td:last-child")).to_have_text(["$1.00", "$2.00"])


def test_equal_results_share_a_label_in_the_plot(visit, page_of):
    page = visit(page_of(record([case("a", model=f"m{n}") for n in range(9)])), "view=compare")
    expect(page.locator(".scatter .label")).to_have_text(["1–9"])


def test_a_named_check_is_compared_against_the_base_and_between_models(visit, page_of):
    def tried(model, safe):
        return case("a", "miss", model=model, output=safe, checks={"safe": safe, "facts": False})

    run = record([tried("small", False), tried("large", True)])
    page = visit(page_of(against(record([tried("small", True)]), run)))
    expect(page.locator(".check-line")).to_contain_text(["safe: from 1/1 to 0/1"])
    expect(page.locator(".side .pill")).to_have_text(["✕ miss", "✓ safe", "✕ miss", "✕ safe"])
    page.get_by_role("link", name="Compare").click()
    expect(page.locator(".check-line")).to_contain_text(["from 0/1 to 1/1", "no change: facts"])


def test_both_sides_show_the_same_values_whichever_check_decided(visit, project):
    project.rows([row("lost"), row("kept"), row("only-timed")])
    project.test("""
        @pytest.mark.golden("rows.jsonl", min_pass_rate=0)
        def test_chat(case, llm):
            reply = llm.chat(case.input).text
            if case.id != "only-timed":
                check(contains(reply, "yes"), name="facts")
                check(retrieved(["doc-1"], ["doc-1"], k=1), name="retrieval")
            check(usage().seconds < 600, name="fast")
    """)
    project.live()
    project.server.respond = lambda request: "no" if "lost" in request.prompt else "yes, sure"
    run = project.live("--html=report.html", "--eval-markdown=run.md")
    assert run.record["changes"]["suites"][0]["comparison"]["changed"] == ["kept", "only-timed"]
    expect(visit(project.path / "report.html").locator(".change .value")).to_have_text(
        ["yes - doc-1", "no - doc-1", "yes - doc-1", "yes, sure - doc-1", "yes", "yes, sure"]
    )
    assert "yes<ins>, sure</ins> ·" in (project.path / "run.md").read_text(encoding="utf-8")
