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
from tests.support.records import against, case, record

ROWS, RUNS = 10_000, 3
WORDS = ["order", "refund", "late", "the", "please", "charged", "twice", "my", "card", "<b>"]
SPAN = {"name": "chat m", "kind": "model", "parent": None, "start": 0.0, "seconds": 0.2}
SPAN |= {"input_tokens": 100, "output_tokens": 20, "cost": 0.001}


def trace(question: str, answer: str, calls: int) -> list[dict]:
    """A conversation that opens with the shared prompt, and gets a tool's result in each turn."""
    opening = {"messages": ["prompt", {"role": "user", "content": question}]}
    result = {"role": "tool", "content": '{"status": "in transit"}'}
    sent = [opening, *({"follows": n, "messages": [n, result]} for n in range(calls - 1))]
    replies = [{"role": "assistant", "content": text} for text in [""] * (calls - 1) + [answer]]
    return [SPAN | {"traffic": s | {"reply": r}} for s, r in zip(sent, replies, strict=True)]


def made_up_run(words: int, calls: int, missed: float, seed: int = 0) -> dict:
    chance = random.Random(0)
    texts = [" ".join(chance.choices(WORDS, k=words)) for _ in range(500)]
    prompt = {"role": "system", "content": " ".join(chance.choices(WORDS, k=900)) + f" v{seed}"}
    chance.seed(seed)
    rows = []
    for n in range(ROWS):
        is_miss = chance.random() < missed
        fields = {"outcome": "miss", "reason": f"reason {n % 300}"} if is_miss else {}
        question, answer = texts[n // 2 % 500], chance.choice(texts)
        fields |= {"input": question, "output": answer, "spans": trace(question, answer, calls)}
        rows.append(case(f"row-{n // 2}", model="ab"[n % 2], **fields))
    return record(rows, shared={"prompt": prompt})


SHAPES = {
    "short answers, a 5 KB prompt": lambda: made_up_run(15, 1, 0.1),
    "the same, every answer changed": lambda: against(
        made_up_run(15, 1, 0.1, seed=1), made_up_run(15, 1, 0.1)
    ),
    "8 calls a row, long, 90% missed": lambda: made_up_run(800, 8, 0.9),
}


def seconds_until_usable(browser: Browser, path: Path) -> float:
    """From opening the file until a row has been searched for and opened."""
    page = browser.new_page()
    started = time.perf_counter()
    page.goto(path.as_uri())
    page.get_by_role("searchbox").fill("row-4321")
    page.locator("#view a[href^='#row=']").first.click()
    page.locator("#row-title").wait_for()
    seconds = time.perf_counter() - started
    page.close()
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        path = Path(scratch, "report.html")
        for name, make in SHAPES.items():
            run = make()
            started = time.process_time()
            write_atomically(path, render_page(run))
            written = time.process_time() - started
            usable = statistics.median(seconds_until_usable(browser, path) for _ in range(RUNS))
            size = path.stat().st_size / 1e6
            print(f"{name:<33}{size:5.1f} MB, written in {written:.2f} s, usable in {usable:.2f} s")


if __name__ == "__main__":
    main()
