"""Each of these fails if the private interface of pytest that it stands on has moved."""

import logging

import pytest

from pytest_supportbot_evals.plugin import internals


class TestFixtures:
    @pytest.fixture
    def own(self):
        return self

    @pytest.fixture
    def unused(self):
        pass

    @pytest.mark.parametrize("number", [1])
    def test_definitions(self, request, own, number, tmp_path):
        item = request.node
        chains = internals.fixture_chains(item)
        assert internals.argument_names(item) == ("request", "own", "number", "tmp_path")
        assert [name for name in chains if internals.is_parameter(chains[name][-1])] == ["number"]
        assert internals.bound_function(chains["own"][-1], item)() is self
        assert internals.reads_test_reports(chains["tmp_path"][-1])
        assert [each.argname for each in internals.find_fixtures(item, "unused")] == ["unused"]
        assert internals.top_request(item) is request

    def test_a_remembered_failure_is_raised_again(self, request):
        (fixture,) = internals.find_fixtures(request.node, "unused")
        internals.remember_failure(fixture, request, OSError("again"))
        with pytest.raises(OSError, match="again"):
            request.getfixturevalue("unused")


def test_live_log_handlers(pytestconfig):
    handlers = internals.live_log_handlers(pytestconfig)
    assert [isinstance(handler, logging.Handler) for handler in handlers] == [True, True]


def test_our_modules_are_spared_the_rewriting_of_asserts(project):
    project.test("""
        from pytest_supportbot_evals.scoring import score

        def test_it(pytestconfig):
            assert type(score.__loader__).__name__ == "SourceFileLoader"
            assert "xdist" in pytestconfig.pluginmanager.rewrite_hook._must_rewrite
    """)
    assert project.run().code == 0


def test_the_report_of_pytest_html(project):
    project.test("""
        from pytest_html.report import Report
        from pytest_supportbot_evals.plugin import internals

        class Own(internals.HtmlPageWriter, Report):
            def write_own_page(self):
                return internals.html_page(self).write_text("our own")

        def test_it(pytestconfig):
            (report,) = (p for p in pytestconfig.pluginmanager.get_plugins() if type(p) is Report)
            assert internals.html_stylesheet(report).is_file()
            assert internals.html_data(report).title == "page.html"
            report.__class__ = Own
    """)
    assert project.run("--html=page.html").code == 0
    assert (project.path / "page.html").read_text() == "our own"
