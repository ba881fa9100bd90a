"""The HTML report at 10,000 rows: its size, and how soon it responds."""

import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from pytest_supportbot_evals.core.files import write_atomically
from pytest_supportbot_evals.reports.page import render_page
from tests.support.records import case, record

ROWS, RUNS = 10_000, 3
WORDS = ["order", "refund", "late", "the", "please", "charged", "twice", "my", "card", "<b>"]
SPAN = {"name": "chat m", "kind": "model", "parent": None, "start": 0.0, "seconds": 0.2}
SPAN |= {"input_tokens": 100, "output_tokens": 20, "cost": 0.001}
# Words in each input and output, spans in each row, and the share of rows that miss.
SHAPES = {"short answers": (15, 1, 0.1), "long answers, 90% missed": (800, 8, 0.9)}


def made_up_run(words: int, spans: int, missed: float) -> dict:
    chance = random.Random(0)
    texts = [" ".join(chance.choices(WORDS, k=words)) for _ in range(500)]
    rows = []
    for n in range(ROWS):
        miss = (
            {"outcome": "miss", "reason": f"reason {n % 300}"} if chance.random() < missed else {}
        )
        said = {"input": chance.choice(texts), "output": chance.choice(texts)}
        rows.append(case(f"row-{n // 2}", model="ab"[n % 2], spans=[SPAN] * spans, **miss, **said))
    return record(rows)


def seconds_until_usable(browser: Browser, path: Path) -> float:
    """From opening the file until a row has been searched for and opened."""
    page = browser.new_page()
    started = time.perf_counter()
    page.goto(path.as_uri())
    page.get_by_role("searchbox").fill("row-4321")
    page.locator("a.line").first.click()
    page.locator("#row-title").wait_for()
    seconds = time.perf_counter() - started
    page.close()
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        path = Path(scratch, "report.html")
        for name, shape in SHAPES.items():
            run = made_up_run(*shape)
            started = time.perf_counter()
            write_atomically(path, render_page(run))
            written = time.perf_counter() - started
            usable = statistics.median(seconds_until_usable(browser, path) for _ in range(RUNS))
            size = path.stat().st_size / 1e6
            print(f"{name:<28}{size:5.1f} MB, written in {written:.2f} s, usable in {usable:.2f} s")


if __name__ == "__main__":
    main()
