"""Running a lesson as the app does, and reading what its answers promise."""

import ast
import re

from fdcore.ui.lessons.running import run_cell

ANSWER = re.compile(r"<details><summary>Answer</summary>(.+?)</details>", re.DOTALL)


class Reader:
    """One person's way through a lesson. As in the app, a cell reruns only if it must."""

    def __init__(self, lesson):
        self.lesson, self.kept = lesson, {}

    def runs(self, **values):
        runs = {}
        for index, cell in enumerate(self.lesson.cells):
            if cell.is_code:
                key = cell.code(values), tuple(runs[needed] for needed in cell.needs)
                if key not in self.kept:
                    self.kept[key] = run_cell(*key)
                runs[index] = self.kept[key]
        return runs

    def printed(self, **values):
        return "".join(run.printed for run in self.runs(**values).values())

    def variables(self):
        return {name: one for run in self.runs().values() for name, one in run.variables.items()}


def promises(answer):
    """Yield the settings and text of each "With `x = 1`, it prints `text`"."""
    settings = {}
    for before, text in re.findall(r"(.*?)prints `(.+?)`", answer, re.DOTALL):
        given = re.findall(r"`(\w+) = (.+?)`", before)
        settings = {name: ast.literal_eval(value) for name, value in given} or settings
        yield settings, text
