import shutil

import pytest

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
    return project


@pytest.fixture(scope="module")
def browser():
    """Closed after each module, as Playwright keeps an event loop running in this thread."""
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not chromium:
        pytest.skip("the report's browser tests need `chromium` on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a report from file://. Any request, console message or dialog fails the test."""
    trouble, pages = [], []

    def open_page(path, address="", **options):
        page = browser.new_page(**options)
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
        page.close()
    assert trouble == []
