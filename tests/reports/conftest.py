import shutil

import pytest

from pytest_supportbot_evals.core.files import write_atomically
from pytest_supportbot_evals.reports.page import render_page
from tests.reports.showcase import write_showcase
from tests.support.project import Project
from tests.support.server import Server


@pytest.fixture(scope="session")
def showcase(tmp_path_factory):
    """A project that was recorded, and then replayed into report.html and run.json."""
    with Server() as server:
        project = Project(tmp_path_factory.mktemp("showcase"), server)
        write_showcase(project)
        project.record()
    assert project.replay("--html=report.html").counts == (26, 8, 0)
    (project.path / "run.json").rename(project.path / "whole.json")
    return project


@pytest.fixture
def report(showcase):
    return showcase.path / "report.html"


@pytest.fixture
def page_of(tmp_path):
    def write(run):
        write_atomically(tmp_path / "made.html", render_page(run))
        return tmp_path / "made.html"

    return write


@pytest.fixture(scope="session")
def program():
    def find(*names):
        found = next(filter(None, map(shutil.which, names)), None)
        return found or pytest.skip(f"this test needs `{names[0]}` on PATH")

    return find


@pytest.fixture(scope="module")
def playwright():
    """Closed after each module, as Playwright keeps an event loop running in this thread."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)  # only a busy machine ever waits this long
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright, program):
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    path = program("chromium", "chromium-browser")
    return playwright.chromium.launch(executable_path=path, args=offline)


@pytest.fixture
def visit(browser):
    """Opens a report from file://. Any request, console message or dialog fails the test."""
    trouble, pages = [], []

    def open_page(path, address="", beside=None, **options):
        page = (beside.context if beside else browser.new_context(**options)).new_page()
        pages.append(page)
        own = path.as_uri()
        page.on("request", lambda sent: sent.url.startswith(own) or trouble.append(sent.url))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("console", trouble.append)
        page.on("pageerror", trouble.append)
        page.goto(f"{own}#{address}")
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert trouble == []
