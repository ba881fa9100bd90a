"""The report as a file, and how it gets on with pytest-html."""

import json
from pathlib import Path

from pytest_supportbot_evals.reports.page import fitting, render_page
from pytest_supportbot_evals.reports.page.rows import page_rows
from tests.support.project import rows
from tests.support.records import case, cases, record


def read(project, name="report.html"):
    return (project.path / name).read_text(encoding="utf-8")


def test_it_is_one_file_with_no_environment_and_no_home_path(project):
    project.chat_suite(rows(1, 1), "min_pass_rate=0.9")
    project.test("def test_plain():\n    assert not __file__", "test_plain.py")
    home = str(project.path)
    project.live("--html=out/report.html", "--metadata", "TOKEN", "hush", env={"HOME": home})
    assert [path.name for path in (project.path / "out").iterdir()] == ["report.html"]
    page = read(project, "out/report.html")
    assert "<h1>Failed</h1>" in page
    assert "test_evals.py::test_chat::gate" in page
    assert "~/test_plain.py" in page
    assert home not in page
    assert "hush" not in page


def test_a_run_with_no_evals_keeps_pytest_htmls_page_and_we_keep_its_stylesheet(project):
    project.chat_suite(rows(1))
    project.test("def test_plain():\n    pass", "test_plain.py")
    project.run("test_plain.py", "--html=plain.html")
    assert 'id="results-table"' in read(project, "plain.html")
    project.live("--html=report.html")
    assert (project.path / "assets/style.css").exists()


def test_pytest_htmls_hooks_and_extras_work_under_xdist(project):
    project.chat_suite(rows(3))
    project.write(
        "conftest.py",
        """
        def pytest_html_report_title(report):
            report.title = "Nightly <evals>"

        def pytest_html_results_summary(prefix):
            prefix.append("<p>Ask the bot team</p>")
        """,
    )
    plain = """
        from pytest_html.extras import png

        def test_plain(extras):
            extras.append(png("AAAA"))
    """
    project.test(plain, "test_plain.py")
    project.live("--html=report.html", "-n2")
    page = read(project)
    for part in ("Nightly &lt;evals&gt;", "<p>Ask the bot team</p>", "3/3 cases", "base64,AAAA"):
        assert part in page
    assert page.count('<td class="col-testId">') == 1


def test_a_report_that_cannot_be_written_fails_the_run_without_a_traceback(project):
    project.chat_suite(rows(1))
    (project.path / "report.html").mkdir()
    run = project.live("--html=report.html")
    assert (run.code, "Could not write" in run.out, "Traceback" in run.out) == (1, True, False)


def test_one_huge_output_is_cut_with_a_mark_and_costs_the_others_nothing():
    page = render_page(record([case("huge", output="x" * 5_000_000), case("b", output="y" * 9000)]))
    assert len(page) < 200_000
    assert "[cut: 4,980,000 more characters]" in page
    assert "y" * 9000 in page


def test_the_rows_keep_to_their_room_and_failures_get_more_of_it(monkeypatch):
    monkeypatch.setattr(fitting, "ALL_ROWS_BYTES", 100_000)
    wide = {"input": [{"key": "<退" * 200}] * 50, "detail": "d" * 1500}
    run = record([*cases("P" * 99, **wide), case("bad", "miss", detail="e" * 1500)])
    rows, shared = page_rows(run)
    text = "".join(rows)
    assert len(text.encode()) <= 100_000
    assert "e" * 1500 in text
    assert sum("trimmed" in shared["shapes"][json.loads(row)[0]] for row in rows) == 99


def test_when_the_prompts_do_not_fit_the_most_used_stay(monkeypatch):
    monkeypatch.setattr(fitting, "SHARED_BYTES", 1500)
    shared = {key: {"role": "system", "content": key * 200} for key in ("rare", "usual")}
    sent = [[{"traffic": {"messages": [key]}}] for key in ("rare", "usual", "usual")]
    run = record([case(str(n), spans=spans) for n, spans in enumerate(sent)], shared=shared)
    assert list(fitting.fitted_prompts(run)) == ["usual"]


def test_a_number_that_json_lacks_cannot_break_the_page():
    assert ',"nan",' in render_page(record([case("a", output=float("nan"))]))


def test_an_error_does_not_name_the_home_folder():
    path = f"{Path.home()}/shop/bot.py"
    page = render_page(record([case("a", "error", detail=f"No {path}", traceback=f"{path}:3")]))
    assert (page.count("~/shop/bot.py"), page.count(path)) == (2, 0)
