import csv
import io

import pandas as pd

from fdcore.export.tables import csv_bytes


def cells(table):
    return list(csv.reader(io.StringIO(csv_bytes(table).decode("utf-8-sig"))))


def test_text_cannot_become_a_formula_and_numbers_stay_numbers():
    table = pd.DataFrame({"=head": ["=1+1", " @x", "轴承;=2"], "value": [-1.5, 2.0, None]})
    assert cells(table) == [
        ["'=head", "value"],
        ["'=1+1", "-1.5"],
        ["' @x", "2.0"],
        ["轴承;=2", ""],
    ]


def test_an_index_of_labels_is_kept():
    assert cells(pd.DataFrame({"n": [3]}, index=["+a"])) == [["index", "n"], ["'+a", "3"]]
