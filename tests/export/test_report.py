from html.parser import HTMLParser

import numpy as np

import fdcore
from tests.pipeline.samples import RATE, quick, tone

MARKUP = "</script><img src=x>"


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


def test_a_report_is_self_contained_and_keeps_labels_as_text(tmp_path):
    data = fdcore.Dataset.from_arrays(
        [tone("low"), tone("high")], [MARKUP, "fine"], sample_rate=RATE, rpm=1500, bearing="6205"
    )
    model = fdcore.train(data, quick())
    np.save(tmp_path / "new.npy", tone("low", 3))
    batch = model.diagnose_all(
        [tmp_path / "new.npy", tmp_path / "gone.npy"], sample_rate=RATE, rpm=1500
    )
    fdcore.write_report(batch, tmp_path / "report.html", model=model)
    page = Tags((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert {MARKUP, "gone.npy"} <= set(page.texts)
    assert not [tag for tag, attributes in page.tags if "src" in attributes or tag == "link"]
    figures = [a for _, a in page.tags if a.get("class") == "plotly-graph-div"]
    assert len(figures) == 3
