"""The lessons give the same output in Jupyter and in the app, and their words hold."""

import ast
import doctest
import json
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from plotly.graph_objects import Figure

import fdcore
from fdcore.ui.lessons.course import COURSE, load_lesson, read_lesson
from fdcore.ui.shell import PAGES
from tests.lessons import ANSWER, Reader, promises

FOLDER = Path(__file__).parents[1] / "notebooks"
FIGURE = "application/vnd.plotly.v1+json"


@pytest.fixture(scope="module", params=COURSE)
def reader(request):
    return Reader(load_lesson(request.param))


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """One kernel serves all lessons, since starting it takes longer than most of them."""
    folder = tmp_path_factory.mktemp("jupyter")
    client = NotebookClient(nbformat.v4.new_notebook(), km=AsyncKernelManager())
    with client.setup_kernel(cwd=folder, cleanup_kc=True):
        yield client, folder


def text_of(lesson, *, code):
    return "\n".join(cell.source for cell in lesson.cells if cell.is_code == code)


def check_first_diagnosis(v, printed):
    assert "Most votes: inner. Verdict: inner." in printed


def check_bearing_faults(v, printed):
    assert v["rates"] == pytest.approx(
        {name: hz for name, hz in v["recording"].machine.bearing.frequencies(1800).items()
         if name != "cage"}, rel=1e-3,
    )  # fmt: skip
    hertz, heights = v["spectrum"](v["signal"])
    assert heights[abs(hertz - v["rates"]["outer"]) < 2].max() < heights.max() / 5
    assert "The check names: outer." in printed


def check_rotor_faults(v, printed):
    assert "The check says: unbalance\n" in printed
    radial = v["growth"].loc[["horizontal", "vertical"]]
    assert radial["1×"].min() > 3
    assert radial[["2×", "3×"]].max(axis=None) < 1.5
    assert v["growth"].loc["axial", "1×"] < radial["1×"].min() / 2


def check_your_own_data(v, printed):
    assert "Flags: []" in printed
    assert "notes.txt" in v["report"].read_text(encoding="utf-8")


def check_watching_a_machine(v, printed):
    assert "Alarms: 1." in printed
    assert "on drive end. Fault: outer." in printed
    assert ": 0 alarms" in printed
    rms = v["trend"].table().query("channel == 'drive end'").set_index("recording")["rms"]
    assert rms[v["alarm"].recording] < rms.iloc[:50].max() < rms.iloc[-1]
    assert v["trend"].summary()["ISO 20816-3"].startswith("Zone A")
    assert v["plant"].fleet()["state"].tolist() == ["alarm", "unreliable", "normal", "normal"]


def check_leaks(v, printed):
    shuffled, by_time, per_class, shared, published = map(int, re.findall(r"(\d+)%", printed))
    assert min(shuffled, per_class) > 80
    assert 15 < by_time < 35
    assert shared == 25 < published - 15
    time_split, *_, specimen_split = v["faultless"].table()["accuracy"]
    assert time_split > 0.4 > specimen_split


def check_vmd(v, printed):
    assert "Centres: 30, 120, 310 Hz" in printed
    assert 0.025 < np.var(v["split"].residual) / np.var(v["mixture"]) < 0.05


def check_optimizers(v, printed):
    centred, shifted = (v[race].table()["median"] for race in ("centred", "shifted"))
    assert centred["idbo"] < 1e-150 * centred["de"]
    assert shifted[["de", "hop"]].max() < shifted[["olgto", "idbo"]].min()
    assert shifted["idbo"] > shifted["random"] / 10
    assert "The best variant is idbo without levy flight." in printed
    lowest, highest = np.sort(list(v["scores"].values()))[:, [0, -1]].T
    assert lowest.max() <= highest.min() + 1


def check_olgto_paper(v, printed):
    controls = v["paper"].table("Controls without leaks").set_index("control").iloc[:, 0]
    assert v["as_published"] < v["honest"]
    assert controls.iloc[0] < controls["no decomposition"] < v["honest"] - 10
    assert "The lowest median is OLGTO's." in printed


def check_idbo_paper(v, printed):
    paper = v["paper"]
    *_, fixed, (as_published, honest) = paper.table().iloc[:, 2:].to_numpy()
    assert honest < as_published - 20
    assert honest <= fixed[1]
    controls = paper.table("Controls without leaks").set_index("control").iloc[:, 0]
    assert controls[["no t-SNE", "no decomposition"]].min() > honest - 5
    finals = [line.y[-1] for line in paper.plot("Figure 5a").data]
    assert np.ptp(finals) < np.mean(finals) / 100


def check_comparing_methods(v, printed):
    assert set(v["ablation"].tests()["verdict"]) == {"cannot tell"}


def check_your_own_network(v, printed):
    means = v["scores"]["mean of transfers"]
    assert len(means) == 6
    assert all(means[f"{name}, adapted"] > means[name] for name in ("mine", "WDCNN", "robust"))
    assert means["WDCNN"] < 0.35 < means["mine"]
    plain, centred = map(int, re.findall(r"robust.*: (\d+)%", printed))
    assert centred < plain - 40
    assert "It says faulty.\nIt rests on the mains." in printed


def test_a_lessons_words_hold(reader):
    claims = globals().get("check_" + reader.lesson.path.stem.partition("-")[2].replace("-", "_"))
    if claims is not None:
        claims(reader.variables(), reader.printed())
    exercises = text_of(reader.lesson, code=False).partition("## Exercises")[2]
    answers = ANSWER.findall(exercises)
    assert len(answers) == len(re.findall(r"^\*\*\d\.\*\* ", exercises, re.MULTILINE)) > 0
    for answer in answers:
        promised = list(promises(answer))
        for settings, text in promised:
            assert settings.keys() <= reader.lesson.controls.keys()
            assert text in reader.printed(**settings), settings
        typed = "".join(re.findall(r"```pycon\n(.+?)```", answer, re.DOTALL))
        examples = doctest.DocTestParser().get_doctest(typed, reader.variables(), "", None, 0)
        failed, tried = doctest.DocTestRunner(verbose=False).run(examples)
        assert not failed
        assert promised or tried


def test_jupyter_and_the_app_show_the_same(reader, kernel):
    client, folder = kernel
    client.nb = nbformat.read(reader.lesson.path, 4)
    client.nb.cells.append(nbformat.v4.new_code_cell("%reset -f"))
    client.reset_execution_trackers()
    for index, cell in enumerate(client.nb.cells):
        client.execute_cell(cell, index)

    figures = 0
    for index, run in reader.runs().items():
        outputs = client.nb.cells[index].outputs
        assert [output.text for output in outputs if output.get("name") == "stderr"] == []
        printed = "".join(output.get("text", "") for output in outputs)
        assert re.sub(r"\r.*\r", "", printed) == run.printed  # Less the progress bars.
        shown = {kind: one for output in outputs for kind, one in output.get("data", {}).items()}
        if isinstance(run.value, Figure):
            assert shown[FIGURE]["data"] == json.loads(run.value.to_json())["data"]
            figures += 1
        elif hasattr(run.value, "_repr_html_"):
            assert shown["text/html"] == run.value._repr_html_()
    assert figures
    assert not list(folder.iterdir())


def test_a_lesson_has_the_courses_form(reader):
    lesson = reader.lesson
    prose, code = text_of(lesson, code=False), text_of(lesson, code=True)
    number, name = lesson.path.stem.split("-", 1)
    assert re.match(
        rf"# {number}\. .+\n\n\*\*.+\?\*\*\n\n\*\*You will learn\*\* .+\n\n\*\*Time:\*\* \d+ min",
        prose,
    )
    links = set(re.findall(r"\]\((?!https:)(.+?)\)", prose))
    assert links <= {load_lesson(other).path.name for other in COURSE}
    pages = [page.title for page in PAGES if name in page.lessons]
    assert any(f"**{title}**" in prose for title in pages)

    assert 0 < len(lesson.controls) == code.count("# @control")
    assert all(control.default in control.options for control in lesson.controls.values())
    nodes = ast.walk(ast.parse(code))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert [module for module in modules if re.match(r"fdcore\.(?!plots\.)", module)] == []
    assert set(re.findall(r"\bfdcore\.(\w+)", code + prose)) - {"plots"} <= set(fdcore.__all__)

    notebook = nbformat.read(lesson.path, 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_every_notebook_is_in_the_course():
    assert set(FOLDER.glob("*.ipynb")) == {load_lesson(name).path for name in COURSE}


@pytest.fixture
def small_lesson(tmp_path):
    sources = [
        "size = 2  # @control Size: 1 to 3 by 1\nshare = 0.5  # @control Share: 0.1 to 0.5 by 0.2",
        'unit = "g"  # @control Unit: "g", "mm"',
        "def doubled():\n    return 2 * size",
        "print(unit)",
        "size = 10\ndoubled_size = 2 * size\ndoubled_size",
    ]
    cells = [nbformat.v4.new_markdown_cell("# Small"), *map(nbformat.v4.new_code_cell, sources)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "small.ipynb")
    return read_lesson(tmp_path / "small.ipynb")


def test_a_control_reruns_only_what_depends_on_it(small_lesson):
    assert small_lesson.controls["share"].options == (0.1, 0.3, 0.5)
    reader = Reader(small_lesson)
    before, after = reader.runs(), reader.runs(unit="mm")
    assert [index for index in before if before[index] is not after[index]] == [2, 4]
    assert (before[4].printed, after[4].printed, after[5].value) == ("g\n", "mm\n", 20)
    assert reader.runs(size=3)[3].variables["doubled"]() == 6
    assert before[3].variables["doubled"]() == 4


@pytest.mark.parametrize("values", [{"size": 4}, {"size": "2"}, {"unit": 'g"; print(1); "'}])
def test_only_a_lessons_own_values_are_run(small_lesson, values):
    with pytest.raises(fdcore.InputError, match="cannot be"):
        Reader(small_lesson).runs(**values)


def test_only_the_courses_lessons_are_loaded():
    with pytest.raises(fdcore.InputError, match="must be one of"):
        load_lesson("../small")
