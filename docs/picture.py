"""Retake report.png: the demo's classifier on prompt v2, reviewed against its run on v1."""

import shutil
import subprocess
import sys
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

DOCS = Path(__file__).parent
WIDTH = 1200


def replay(prompt: str, *options: str) -> None:
    selection = ["evals/test_classification.py", "-k", f"granite and {prompt}"]
    command = [sys.executable, "-m", "pytest", "-q", *selection, *options]
    subprocess.run(command, cwd=DOCS.parent, check=True)


def screenshot(report: Path) -> bytes:
    """From the top of the page to the end of the first row that was fixed."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 2000})
        page.goto(report.as_uri())
        last = page.locator("#rows-fixed + .list .change").first
        height = last.evaluate("row => row.getBoundingClientRect().bottom")
        return page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height})


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        base, report = Path(scratch, "v1.json"), Path(scratch, "report.html")
        replay("v1", f"--eval-json={base}")
        replay("v2", f"--eval-base={base}", f"--html={report}")
        image = Image.open(BytesIO(screenshot(report))).convert("RGB")
    palette = image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    palette.save(DOCS / "report.png", optimize=True)


if __name__ == "__main__":
    main()
