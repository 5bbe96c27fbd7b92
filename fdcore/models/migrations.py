"""Brings models of older formats up to date.

In format 1, the estimators were saved by skops, as a zip of a JSON tree and NumPy arrays. That is
read here as plain values, so none of the classes that it names is ever built, or needs to exist.
"""

import json
import re
import zipfile
from dataclasses import asdict
from io import BytesIO
from typing import Any

import numpy as np

from fdcore.core.formats import Document
from fdcore.data.archives import check_unpacked_size
from fdcore.machinery.bearings import Bearing
from fdcore.machinery.gears import GearTrain
from fdcore.models.meanings import Meanings
from fdcore.optimizers.result import SearchResult
from fdcore.pipeline.result import data_from_format_1


def from_format_1(document: Document) -> Document:
    with zipfile.ZipFile(BytesIO(document["archive"].read("parts.skops"))) as parts:
        check_unpacked_size(parts)
        reducer, classifier = _value(json.loads(parts.read("schema.json")), parts)
    settled, chosen = document["decomposition"], document["recipe"]["decomposition"]
    geometry = {}
    if document["bearing"]:
        geometry["bearing"] = Bearing(**document["bearing"]).text
    if document["gears"]:
        geometry["teeth"] = GearTrain(tuple(map(tuple, document["gears"]["pairs"]))).text
    is_vmd = chosen["method"] == "vmd"
    if document["recipe"]["classifier"]["name"] == "views":  # It had no bearing lines to lean on.
        classifier["line_columns_"] = np.empty(0, np.int64)
    return document | {
        "profiles": [profile | {"floors": ()} for profile in document["profiles"]],
        "stage_versions": {},
        "data": data_from_format_1(document["data"]),
        "fitted_classes": document["classes"],
        "searched": {name: settled[name] for name in ("n_modes", "alpha") if is_vmd},
        "feature_names": [
            re.sub("(crest|impulse|clearance) factor$", r"\g<0> (peak to peak)", name)
            for name in document["feature_names"]
        ],
        "geometry": geometry,
        "reducer": reducer and _plain(reducer),
        "classifier": _plain(classifier),
    }


def from_format_2(document: Document) -> Document:
    """State the classes' meanings, which used to be read from their names at each diagnosis."""
    classes = document["classes"]
    # A model that began in format 1 has no floors, and any recording may be of any class.
    profiles = [
        profile | {"label": label, "floors": profile["floors"] or profile["shapes"]}
        for profile in document["profiles"]
        for label in ([profile["label"]] if profile.get("label") else classes)
    ]
    meanings = asdict(Meanings.of(classes))
    return {"feature_scatter": ()} | document | {"profiles": profiles, "meanings": meanings}


def _value(node: dict[str, Any], parts: zipfile.ZipFile) -> Any:
    """Return a node's value. An object becomes the dict of its attributes."""
    kind, content = node["__loader__"], node.get("content")
    if kind == "JsonNode":
        return json.loads(node["content"])
    if kind == "NdArrayNode" and node["type"] == "numpy":
        return np.load(parts.open(node["file"]), allow_pickle=False)[()]
    if kind in ("ListNode", "TupleNode"):
        return [_value(item, parts) for item in node["content"]]
    if kind == "DictNode":
        return {name: _value(item, parts) for name, item in node["content"].items()}
    if kind in ("ObjectNode", "TreeNode") and content:
        return _value(content, parts)
    raise ValueError(f"fdcore never wrote a {kind}.")


def _plain(state: dict[str, Any]) -> dict[str, Any]:
    """Replace each of scikit-learn's objects by the arrays that it held."""
    state.pop("cv", None)
    if search := state.get("search_"):
        state["search_"] = SearchResult(**search)
    if neighbors := state.pop("neighbors_", None):
        state |= {"rows_": neighbors["_fit_X"], "codes_": neighbors["_y"]}
    if lle := state.pop("lle_", None):
        state |= {
            "rows_": lle["nbrs_"]["_fit_X"],
            "n_neighbors_": lle["n_neighbors"],
            "embedding_": lle["embedding_"],
        }
    if forest := state.pop("forest_", None):
        from fdcore.classifiers.forest import joined_trees  # It imports scikit-learn.

        fields = ("left_child", "right_child", "feature", "threshold")
        trees = [member["tree_"] for member in forest["estimators_"]]
        state |= joined_trees(
            [(*(t["nodes"][name] for name in fields), t["values"]) for t in trees]
        )
    return state
