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
