"""How long a slider takes, against the same page drawing precomputed arrays.

Two servers run the unchanged app. In the second, Python's start-up hook wraps `vmd` so that it
hands back stored results, and a first, untimed round of the same moves fills that store. Chromium
then moves K and α by key press, in one tab and the other in turn. A move lasts from the key press
to the first frame after the new modes are drawn. The figure is the ratio of the medians.

K is then moved for every decomposition, on a dropped file of 1,024 and of 100,000 samples. Those
figures are ratios to VMD's move at the same length.

On the Machine page the speed is moved, which simulates two machines anew. The second server has
stored the signals, spectra and both verdicts, and the first has seen none of those speeds. A move
lasts until the last figure and both verdicts are drawn.
"""

import functools
import importlib
import io
import os
import re
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.harness import ROOT, Figure

ROUNDS = 3
MACHINE_MOVES = 15
KEYS = ["ArrowRight"] * 3 + ["ArrowLeft"] * 3
SLIDERS = {"K": "decompose-n_modes", "α": "decompose-alpha"}
COMPUTED = "computed.txt"
LENGTHS = (1024, 100_000)

_WATCH = """([figure, toTheEnd]) => {
    const drawn = () => [...document.querySelectorAll(`.st-key-${figure} .js-line`)]
        .map(line => line.getAttribute('d')).join();
    const idle = () => document.querySelector('[data-test-script-state=notRunning]')
        && !document.querySelector('[class*=st-key-job-]');
    const before = drawn();
    window.move = new Promise(done => addEventListener('keydown', press => {
        const look = () => drawn() && drawn() !== before && (!toTheEnd || idle())
            ? requestAnimationFrame(() => done(performance.now() - press.timeStamp))
            : requestAnimationFrame(look);
        look();
    }, {once: true, capture: true}));
}"""


def store_decompositions() -> None:
    """Make `vmd` compute each setting once, and note in the working folder when it does."""
    module: Any = importlib.import_module("fdcore.decomposition.vmd")
    compute, stored = module.vmd, {}

    @functools.wraps(compute)  # The page takes its controls from the signature.
    def look_up(signal: Any, n_modes: int, alpha: float, **options: Any) -> Any:
        key = signal.tobytes(), n_modes, alpha
        if key not in stored:
            stored[key] = compute(signal, n_modes, alpha, **options)
            Path(COMPUTED).write_text(str(len(stored)))
        return stored[key]

    module.vmd = look_up


def store_machines() -> None:
    """Make the Machine page compute each spectrum and verdict once. It keeps its signals itself."""
    import fdcore
    from fdcore.plots import signals
    from fdcore.ui.views.machine import panels

    def once(compute: Any) -> Any:
        stored = {}

        def look_up(*given: Any, **options: Any) -> Any:
            key = str([id(one) if isinstance(one, fdcore.Recording) else one for one in given])
            if key not in stored:
                stored[key] = compute(*given, **options)
            return stored[key]

        return look_up

    steps = [(panels, "_envelope"), (signals, "channel_spectrum"), (fdcore, "check")]
    for owner, name in [*steps, (fdcore.Model, "diagnose")]:
        setattr(owner, name, once(getattr(owner, name)))


def measure() -> Iterator[Figure]:
    from playwright.sync_api import sync_playwright

    from tests.app.driving import Tab, launch_chromium, serving

    with ExitStack() as stack:
        live, stored = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        hook = (
            "from benchmarks import slider\nslider.store_decompositions()\nslider.store_machines()"
        )
        (stored / "sitecustomize.py").write_text(hook)
        browser = launch_chromium(stack.enter_context(sync_playwright()))
        tabs = []
        for folder in (live, stored):
            paths = os.pathsep.join(map(str, (folder, ROOT)))
            url = stack.enter_context(serving(folder, PYTHONPATH=paths))
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            tabs.append(Tab(page, url).open("decompose"))
            page.locator(".st-key-modes .js-line").first.wait_for(state="attached")

        for name, slider in SLIDERS.items():
            _round(tabs, slider)
            n_stored = (stored / COMPUTED).read_text()
            moves = [move for _ in range(ROUNDS) for move in _round(tabs, slider)]
            assert (stored / COMPUTED).read_text() == n_stored, "The baseline computed a move."
            ours, baseline = map(statistics.median, zip(*moves, strict=True))
            yield Figure(
                f"Moving {name} on the Decompose page, against precomputed arrays",
                ours / baseline,
                at_most=1.5,
                detail=f"{ours:.0f} ms against {baseline:.0f} ms, medians of {len(moves)} moves",
            )
        yield from each_method(tabs[0])
        yield machine(tabs)


def machine(tabs: list[Any]) -> Figure:
    def move(tab: Any, key: str) -> float:
        return _milliseconds(tab, "machine-bearing-rpm", key, "machine-envelope", to_the_end=True)

    for tab in tabs:
        tab.go("Machine").finished().shows("Model's vote")
        move(tab, "ArrowLeft")
        move(tab, "ArrowRight")
    for key in ["ArrowRight"] * MACHINE_MOVES + ["ArrowLeft"] * MACHINE_MOVES:
        move(tabs[1], key)
    moves = [[move(tab, "ArrowRight") for tab in tabs] for _ in range(MACHINE_MOVES)]
    ours, baseline = map(statistics.median, zip(*moves, strict=True))
    return Figure(
        "Moving the speed on the Machine page, against precomputed arrays",
        ours / baseline,
        at_most=1.5,
        detail=f"{ours:.0f} ms against {baseline:.0f} ms, medians of {len(moves)} moves",
    )


def each_method(tab: Any) -> Iterator[Figure]:
    import numpy as np

    import fdcore
    from fdcore.decomposition.table import DECOMPOSITIONS

    data = fdcore.simulate("bearing", rpm=1800, specimens=1, seconds=10)
    content = io.BytesIO()
    np.save(content, data[1].load().signals[0, : max(LENGTHS)])
    tab.upload(tab.view("File").keyed("drop-signal"), {"signal.npy": content.getvalue()})
    tab.fill("Sample rate (Hz)", data[1].sample_rate)
    for length in LENGTHS:
        tab.finished().select("decompose-length", f"{length:,} samples")
        taken = {}
        for name, method in DECOMPOSITIONS.items():
            tab.select("decompose-method", re.compile(f"^{method.title}$")).finished()
            keys = ("ArrowLeft", "ArrowRight")
            taken[name] = min(_milliseconds(tab, SLIDERS["K"], key) for key in keys)
            yield Figure(
                f"Moving K of {method.title} on {length:,} samples, against VMD",
                taken[name] / taken["vmd"],
                detail=f"{taken[name]:.0f} ms, the quicker of two moves",
            )


def _round(tabs: list[Any], slider: str) -> list[list[float]]:
    return [[_milliseconds(tab, slider, key) for tab in tabs] for key in KEYS]


def _milliseconds(
    tab: Any, slider: str, key: str, figure: str = "modes", *, to_the_end: bool = False
) -> float:
    tab.page.evaluate(_WATCH, [figure, to_the_end])
    tab.keyed(slider).get_by_role("slider").press(key)
    taken: float = tab.page.evaluate("window.move")
    tab.idle()
    return taken
