"""The model file: a zip of a JSON document and NumPy arrays. It names no code, and holds none."""

import json
import zipfile
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import numpy as np
from pydantic import TypeAdapter

from fdcore.classifiers.estimator import Estimator
from fdcore.classifiers.reducers import REDUCERS
from fdcore.classifiers.scores import class_scores
from fdcore.classifiers.table import CLASSIFIERS
from fdcore.core.errors import FdcoreError, InputError
from fdcore.core.formats import Format
from fdcore.data.archives import check_unpacked_size
from fdcore.models.migrations import from_format_1, from_format_2
from fdcore.models.model_card import ModelCard
from fdcore.models.profiles import N_BANDS
from fdcore.optimizers.result import SearchResult

FORMAT = Format("model", [from_format_1, from_format_2])
DOCUMENT = "model.json"

_CARD = TypeAdapter(ModelCard)


def pack_model(card: ModelCard, reducer: Any, classifier: Any) -> bytes:
    card.recipe.check_portable()
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def encode(value: Any) -> Any:
            if isinstance(value, SearchResult):
                return {"$search": vars(value)}
            if isinstance(value, np.generic):
                return value.item()
            if not isinstance(value, np.ndarray) or value.dtype.hasobject:
                raise InputError(
                    f"This model holds a {type(value).__name__}, and so cannot be saved. "
                    "A model file holds only numbers, text and arrays."
                )
            name = f"arrays/{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)
            return {"$array": name}

        states = {"reducer": _state(reducer), "classifier": _state(classifier)}
        document = FORMAT.stamped(_CARD.dump_python(card, mode="json") | states)
        archive.writestr(DOCUMENT, json.dumps(document, default=encode))
    return packed.getvalue()


def unpack_model(source: str | Path | IO[bytes]) -> tuple[ModelCard, Any, Any]:
    try:
        with zipfile.ZipFile(source) as archive:
            check_unpacked_size(archive)

            def decode(value: dict[str, Any]) -> Any:
                if "$array" in value:
                    return np.load(archive.open(value["$array"]), allow_pickle=False)
                return SearchResult(**value["$search"]) if "$search" in value else value

            saved = json.loads(archive.read(DOCUMENT), object_hook=decode)
            document = FORMAT.upgraded(saved | {"archive": archive})
        card = _CARD.validate_python(document)
        _check_versions(card)
        _check_parts(card)
        recipe = card.recipe
        reducer = _restored(REDUCERS.get(recipe.reduction.name), document["reducer"])
        classifier = _restored(CLASSIFIERS[recipe.classifier.name], document["classifier"])
        _try_out(card, reducer, classifier)
        return card, reducer, classifier
    except FdcoreError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the model: {error.strerror or error}.") from None
    except Exception as error:  # A damaged file can fail in any of four parsers.
        raise InputError("This is not an fdcore model file, or it is damaged.") from error


def _state(estimator: Any) -> dict[str, Any] | None:
    """Return an estimator's settings and what it has learnt, without its tuning folds."""
    return None if estimator is None else {k: v for k, v in vars(estimator).items() if k != "cv"}


def _restored(entry: Estimator | None, state: dict[str, Any] | None) -> Any:
    if entry is None or state is None:
        return None
    estimator = entry.estimator()
    vars(estimator).update(state)
    return estimator


def _try_out(card: ModelCard, reducer: Any, classifier: Any) -> None:
    """Classify one blank window, so that a damaged model fails now and not for each file."""
    samples = () if card.extractor.families else (card.plan.length,)
    row = np.zeros((1, len(card.feature_names), *samples))
    scores = class_scores(classifier, row if reducer is None else reducer.transform(row))
    if scores.shape != (1, len(card.classes)) or np.isnan(scores).any():
        raise ValueError("The classifier does not score the model's classes.")


def _check_parts(card: ModelCard) -> None:
    """Refuse parts that do not fit together, as in a file that has been edited."""
    plan, bands = card.plan, (len(card.channel_names), N_BANDS)
    checks = [
        {profile.label for profile in card.profiles} == set(card.classes),
        sorted(card.classes) == sorted(card.fitted_classes),
        {*card.meanings.healthy, *card.meanings.faults} <= set(card.classes),
        min(plan.sample_rate, plan.length, plan.hop, card.temperature) > 0,
        len(card.feature_scatter) in (0, len(card.feature_names)),
    ]
    for profile in card.profiles:
        checks += [
            len(profile.levels) == len(card.channel_names),
            np.shape(profile.shapes) == bands,
            np.shape(profile.floors) == bands,
            len(profile.shaft_lines) in (0, len(card.channel_names)),
            len(profile.features) == len(card.feature_scatter),
        ]
    if not all(checks):
        raise ValueError("The parts of this model do not fit together.")


def _check_versions(card: ModelCard) -> None:
    for stage, version in card.recipe.stage_versions.items():
        if card.stage_versions.get(stage, 1) != version:
            raise InputError(
                f"This model was trained with version {card.stage_versions.get(stage, 1)} of "
                f"{stage}, and this fdcore computes version {version}, which gives other numbers. "
                "Use the fdcore that saved it, or train it again."
            )
