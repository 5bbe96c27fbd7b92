"""Ten visitors use one classroom server at once, and each must get their own right result.

Each visitor is a Chromium profile of its own. It uploads a zip of recordings that no other
visitor has, under class names that no other has, and types the rate. Then all ten open the
Pipeline page together, which scores the `robust` recipe. A result is right if the label of every
test window equals the one that `fdcore.evaluate` gives in this process, from another cache.

Then all ten open lesson 2 together, and each sets another speed. A result is right if all that the
lesson prints equals a run of the notebook's code at that speed in this process.
"""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from playwright.sync_api import sync_playwright

import fdcore
from benchmarks.harness import Figure
from fdcore.ui.lessons.course import load_lesson
from tests.app import steps
from tests.app.driving import Tab, launch_chromium, serving
from tests.app.samples import RATE, class_files, write_files
from tests.lessons import Reader

VISITORS = 10
# Faint enough for mistakes, so that the labels differ from one visitor to the next.
TONE_LEVEL = 0.1


def measure() -> Iterator[Figure]:
    uploads = [
        class_files((f"healthy {seed}", f"worn {seed}"), seed=seed, level=TONE_LEVEL)
        for seed in range(VISITORS)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shown, seconds = _visit(folder, uploads)
        with patch.dict(os.environ, FDCORE_CACHE=str(folder / "other cache")):
            expected = [_labels(folder / str(index), files) for index, files in enumerate(uploads)]
    right = sum(own == wanted for own, wanted in zip(shown, expected, strict=True))
    yield Figure(
        "Simultaneous visitors with their own right result",
        right,
        unit=f" of {VISITORS}",
        at_least=VISITORS,
        detail=f"all had a score {seconds:.1f} s after the first asked, browsers on the same cores",
    )
    yield lesson_visitors()


def lesson_visitors() -> Figure:
    reader = Reader(load_lesson("bearing-faults"))
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(Path(scratch), "--classroom") as url,
        sync_playwright() as playwright,
    ):
        browser = launch_chromium(playwright)
        tabs = [Tab(browser.new_context().new_page(), url) for _ in range(VISITORS)]
        for tab in tabs:
            tab.page.goto(f"{url}/lessons?lesson=bearing-faults", wait_until="commit")
        for tab in tabs:
            tab.shows("The check names: outer.").finished()
        for presses in range(VISITORS):
            for tab in tabs[presses:]:
                tab.keyed("lesson-2-bearing-faults-rpm").get_by_role("slider").press("ArrowRight")
        right = 0
        for presses, tab in enumerate(tabs, start=1):
            rpm = 1800 + 100 * presses
            tab.shows(f"rpm = {rpm}").finished()
            printed = tab.main.locator("[class*=st-key-printed-]").all_inner_texts()
            right += " ".join(printed).split() == reader.printed(rpm=rpm).split()
    return Figure(
        "Simultaneous visitors with their own right result in a lesson",
        right,
        unit=f" of {VISITORS}",
        at_least=VISITORS,
    )


def _visit(folder: Path, uploads: list[dict[str, bytes]]) -> tuple[list[list[str]], float]:
    with serving(folder, "--classroom") as url, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        tabs = [Tab(browser.new_context().new_page(), url) for _ in uploads]
        for tab, files in zip(tabs, uploads, strict=True):
            steps.upload_zip(tab.open("data"), files)
            steps.use_upload(tab)
        start = time.perf_counter()
        for tab in tabs:
            tab.main.get_by_role("link", name="Score it").dispatch_event("click")
        for tab in tabs:
            tab.shows("Lowest recall")
        seconds = time.perf_counter() - start
        return [steps.predictions(tab.finished()) for tab in tabs], seconds


def _labels(folder: Path, files: dict[str, bytes]) -> list[str]:
    data = fdcore.load_dataset(write_files(folder, files), sample_rate=RATE)
    return list(fdcore.evaluate(data, "robust").windows()["predicted"])


if __name__ == "__main__":
    print(*measure(), sep="\n")
