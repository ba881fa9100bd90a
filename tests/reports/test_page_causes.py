"""The page's first screen: the verdict, and links from each cause to its rows."""

from playwright.sync_api import expect

from tests.support.records import against, case, cases, record

RED_RUN = """
    @pytest.mark.golden([{"id": "a", "input": "x"}, {"id": "b", "input": "x", "tags": "critical"}])
    @pytest.mark.parametrize("prompt", ["v1", "v2"])
    def test_chat(case, prompt):
        if (case.id, prompt) == ("a", "v2"):
            look_up({})
        assert (case.id, prompt) == ("b", "v1")

    def look_up(order):
        return order["tracking_number"]

    def test_plain():
        assert False
"""


def test_a_red_run_lists_every_cause_worst_first_and_where_an_error_was_raised(visit, project):
    project.test(RED_RUN)
    project.run("--html=report.html")
    page = visit(project.path / "report.html", viewport={"width": 1200, "height": 600})
    causes = page.locator(".highlights li > a")
    expect(causes).to_contain_text(
        ["[v2]: 1 critical miss", "[v2]: 1 error (KeyError)", "[v1]: 1 miss", "test_plain"]
    )
    expect(page.locator(".examples a")).to_have_text(["b", "a", "a"])
    for place, (row, variant) in enumerate([("b", "v2"), ("a", "v2"), ("a", "v1")]):
        causes.nth(place).click()
        expect(page.locator("a.line b")).to_have_text([row])
        expect(page.locator("a.line")).to_contain_text(variant)
    causes.last.click()
    expect(page.locator("#tests .col-testId").first).to_be_in_viewport()

    page.get_by_role("searchbox").fill("tracking_number")
    page.locator("a.line").click()
    expect(page.locator(".callout")).to_contain_text("test_evals.py:12")
    expect(page.locator(".callout")).to_contain_text('return order["tracking_number"]')


def test_many_errors_hide_no_other_cause_and_a_vanished_suite_is_one(visit, project):
    suite = """
        @pytest.mark.golden([{"id": "a", "input": "x"}], baseline=True)
        def test_gone(case):
            assert case.input
    """
    project.test(suite, "test_gone.py")
    project.run("--snapshot-update")
    project.test(f"\n        pytest.importorskip('absent'){suite}", "test_gone.py")
    project.test("""
        @pytest.mark.golden([{"id": "a", "input": "x"}])
        @pytest.mark.parametrize("prompt", range(20))
        def test_chat(case, prompt):
            raise KeyError(prompt)

        def test_plain():
            assert False
    """)
    summary = project.run("--html=report.html").out.partition("evals: REPLAY")[2]
    page = visit(project.path / "report.html")
    for cause in ("1 error (KeyError)", "The suite test_gone has", "1 other test failed"):
        assert cause in summary
        expect(page.locator(".highlights").get_by_text(cause).first).to_be_in_viewport()
    page.get_by_role("link", name="The suite test_gone").click()
    expect(page.locator("#tests")).to_contain_text("skipped on import")


def test_a_failed_floor_leads_to_its_own_rows_and_they_do_not_read_as_tolerated(visit, page_of):
    passing = cases("M" * 40 + "P" * 60, suite="b", tolerated=True)
    page = visit(page_of(record([*passing, *cases("MMP", suite="a", tolerated=True)], floor=0.5)))
    expect(page.locator(".examples a")).to_have_text(["r0", "r1"])
    page.get_by_role("link", name="below min_pass_rate").click()
    expect(page.locator("a.line small")).to_have_text(["a [m]"] * 2)
    expect(page.locator("a.line .pill")).to_have_text(["✕ miss, below the floor"] * 2)


def test_a_named_check_has_its_rate_and_its_floor_leads_to_the_rows_that_failed_it(visit, page_of):
    rows = [
        case("unsafe", "miss", tolerated=True, checks={"safe": False, "facts": True}),
        case("vague", "miss", tolerated=True, checks={"safe": True, "facts": False}),
    ]
    page = visit(page_of(record(rows, floors={"safe": 1.0, "facts": 0.5})))
    expect(page.locator("tr.check th")).to_have_text(["safe below 100.0%", "facts floor 50.0%"])
    page.get_by_role("link", name="the check `safe`").click()
    expect(page.locator("a.line b")).to_have_text(["unsafe"])


def test_rows_that_a_branch_broke_and_accepted_are_not_a_green_pass(visit, page_of):
    base = record(cases("P" * 14, baseline="pass"), baseline=True)
    branch = record(cases("M" * 14, baseline="miss", tolerated=True), baseline=True)
    page = visit(page_of(against(base, branch)), java_script_enabled=False)
    expect(page.locator(".hero.caution h1")).to_have_text("Passed, with loosened checks")
    expect(page.locator(".hero")).to_contain_text("14 broken")
    expect(page.locator(".hero")).to_contain_text("misses accepted into the baseline (14)")
