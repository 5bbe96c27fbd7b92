"""A comparison as tables, figures, a notebook and the command's output."""

import html
import json
import re
import shutil
import subprocess

import nbformat
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import fdcore
from fdcore.cli import commands
from fdcore.experiments.comparing import compare
from fdcore.export.figures import save_figure
from fdcore.export.notebook import notebook_download
from tests.app.driving import find_chromium
from tests.experiments.samples import AWKWARD, DATA, METHODS, PLAIN, crossed

RIG = "simulated-bearing?seconds=0.3&rpm=1500,1800"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(tmp_path):
    by_rows = compare(DATA, {"[first]": PLAIN, '*"a`': PLAIN} | METHODS)
    tables = crossed().to_latex() + by_rows.to_latex("macro F1")
    assert r"a\_1 \& b" in tables
    document = r"\documentclass{article}\usepackage{booktabs}\begin{document}%s\end{document}"
    (tmp_path / "paper.tex").write_text(document % tables, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout


def test_markdown_keeps_names_as_text_and_puts_the_best_in_bold():
    page = MarkdownIt().enable("table").render(crossed().to_markdown())
    rows = [re.findall(r"<t[dh]>(.*)</t[dh]>", row) for row in page.split("<tr>")[1:]]
    assert [html.unescape(cell) for cell in rows[0]] == ["Task", *METHODS]
    assert "<b>" not in page
    table = crossed().table()
    for row, start in zip(rows[1:], range(0, len(table), 2), strict=True):
        best = table.loc[table["accuracy"][start : start + 2].idxmax()]
        assert f"<strong>{100 * best['accuracy']:.1f} ± {100 * best['spread']:.1f}</strong>" in row


def test_figures_show_the_tables_numbers():
    table = crossed().table().query("method == 'a_1 & b' and labels_per_class == 1")
    means = table.query("task == 'mean of transfers'")
    for figure, first in ((crossed().plot(), means), (crossed().plot("labels"), means[:1])):
        band, line = figure.data[:2]
        assert line.y[: len(first)] == pytest.approx(100 * first["accuracy"].to_numpy())
        assert band.y[0] == pytest.approx(100 * (first["accuracy"] - first["spread"]).iloc[0])
        assert "<b>" not in figure.data[3].name
    matrix = crossed().plot("transfer").data[0].z  # Rows train, in the order fast, slow.
    assert matrix[1, 0] == pytest.approx(100 * table.query("train == 'slow'")["accuracy"].iloc[0])
    with pytest.raises(fdcore.InputError, match="must be one of scores"):
        compare(DATA, PLAIN).plot("noise")


@pytest.mark.skipif(not find_chromium(), reason="Chromium is not installed")
def test_a_figure_is_saved_at_column_width(tmp_path):
    pytest.importorskip("kaleido")
    save_figure(crossed(), tmp_path / "noise.svg")
    drawn = (tmp_path / "noise.svg").read_text(encoding="utf-8")
    assert float(re.search(r'width="([\d.]+)"', drawn)[1]) * 25.4 / 96 == pytest.approx(89, abs=0.3)
    assert AWKWARD in html.unescape(drawn)
    with pytest.raises(fdcore.InputError, match="pdf, svg"):
        save_figure(crossed(), tmp_path / "noise.png")


def test_the_notebook_repeats_the_comparison():
    found = compare(RIG, METHODS, split="time", transfer=True, snr_db=-4, repeats=2, seed=3)
    name, content = notebook_download(found)
    names = {}
    for cell in nbformat.reads(content.decode(), 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert name == "fdcore-comparison.ipynb"
    assert names["results"].to_latex() == found.to_latex()


@pytest.mark.parametrize("words", [["--measure=AUROC"], ["--measure=seconds", "-o", "times.pdf"]])
def test_the_command_refuses_a_measure_that_it_cannot_show_before_any_work(words):
    refused = CliRunner().invoke(commands, ["compare", "no-such-data", *words])
    assert "--measure must be one of accuracy" in str(refused.exception)


def test_the_command_gives_the_librarys_numbers_and_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PLAIN.save("plain.toml")
    words = ["compare", RIG, "plain.toml", "1+1=plain.toml", "--snr-db=-4,10", "--repeats=2"]
    done = CliRunner().invoke(commands, [*words, "--json", "-o", "t.tex", "-o", "t.csv"])
    expected = compare(RIG, {"plain": PLAIN, "1+1": PLAIN}, snr_db=[-4, 10], repeats=2)
    scores = pd.DataFrame(json.loads(done.stdout)["scores"])["accuracy"].tolist()
    assert scores == pytest.approx(expected.table()["accuracy"].tolist())
    assert pd.read_csv("t.csv")["accuracy"].tolist() == pytest.approx(scores)
    assert (tmp_path / "t.tex").read_text(encoding="utf-8") == expected.to_latex()

    failing = CliRunner().invoke(commands, [*words, "--labels-per-class=1,9999", "-o", "t.csv"])
    assert failing.exit_code == 1
    assert "Failed: plain: " in failing.stdout
    (tmp_path / "paper.tex").write_text(r"\documentclass{article}")
    refused = CliRunner().invoke(commands, [*words, "-o", "paper.tex"])
    assert "holds no earlier comparison" in str(refused.exception)
