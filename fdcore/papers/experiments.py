"""The table of both papers' experiments, and `reproduce`, which runs one."""

import pkgutil
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from fdcore.core.cache import cached, digest, is_cached
from fdcore.core.checks import check_choice, check_count
from fdcore.core.errors import InputError
from fdcore.data.dataset import Dataset
from fdcore.data.loading import load_dataset
from fdcore.papers.origin import PAPERS_OWN, data_origin
from fdcore.papers.reproduction import Reproduction

MAX_SEED = 2**31


@dataclass(frozen=True)
class Experiment:
    """`data_kind` names the rig that stands in by default; None means it takes no recordings.

    `runner` names the function in this package that fills in a `Reproduction`, so that listing
    the experiments imports none of them. `cost` is that of a first run at the full budget.
    """

    name: str
    paper: str
    title: str
    covers: str
    description: str
    cost: str
    runner: str = field(repr=False)
    data_kind: str | None = None
    fixed_data: str = ""


EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        Experiment(
            "olgto-bearing",
            "OLGTO",
            "Bearing diagnosis",
            "Tables 1–5, Figures 4 and 7–9",
            "An SVM with and without tuning, on raw windows and on nine features of a tuned VMD.",
            "a minute or two",
            "olgto:bearing",
            data_kind="bearing",
        ),
        Experiment(
            "olgto-motor",
            "OLGTO",
            "Motor diagnosis",
            "Tables 6–8, Figures 6 and 10–12",
            "Six classifiers on the features of a tuned VMD.",
            "a few minutes",
            "olgto:motor",
            data_kind="motor",
        ),
        Experiment(
            "olgto-functions",
            "OLGTO",
            "Seven optimizers on two test functions",
            "Figure 2",
            "OLGTO against six swarms: as published, with a shifted optimum, and at equal cost.",
            "a few minutes",
            "functions:olgto_functions",
            fixed_data="Test functions",
        ),
        Experiment(
            "idbo-gearbox",
            "IDBO",
            "Gearbox diagnosis",
            "Tables 3–5, Figures 5–8 and 10–12",
            "EMD, fixed VMD and tuned VMD, each giving 80 features that t-SNE reduces to two.",
            "a minute or two",
            "idbo:gearbox",
            data_kind="gearbox",
        ),
        Experiment(
            "idbo-functions",
            "IDBO",
            "Four optimizers on six test functions",
            "Tables 1 and 2, Figure 3",
            "IDBO against three swarms on the stated and the likely functions, plain and shifted.",
            "a minute or two",
            "functions:idbo_functions",
            fixed_data="Test functions",
        ),
        Experiment(
            "idbo-iris",
            "IDBO",
            "Three reducers on Iris",
            "Figure 9",
            "PCA, LLE and t-SNE map four measurements of 150 flowers onto a plane.",
            "seconds",
            "embeddings:iris",
            fixed_data="Fisher's Iris, from scikit-learn",
        ),
        Experiment(
            "chaotic-maps",
            "IDBO",
            "Chaotic maps",
            "Figure 1",
            "How evenly IDBO's cubic map and OLGTO's logistic map spread a first population.",
            "at once",
            "functions:chaotic_maps",
            fixed_data="The maps' own sequences",
        ),
    )
}


def reproduce(
    name: str, data: Dataset | str | Path | None = None, *, quick: bool = False, seed: int = 0
) -> Reproduction:
    """Run an experiment of `EXPERIMENTS` again, on any data set or else on a simulated rig.

    Accuracies come three ways: as printed, by the paper's protocol with its leaks, and by
    `evaluate`. Results are cached.

    Args:
        name: The experiment, such as "olgto-bearing".
        data: A data set, or what `load_dataset` takes. Only diagnosis experiments take one.
        quick: Shrink every budget, so that the experiment takes seconds.
        seed: Seeds every random choice.

    >>> reproduce("chaotic-maps").table()["sequence"].tolist()
    ['cubic (IDBO)', 'logistic (OLGTO)', 'uniform random']
    """
    experiment, dataset, key = _prepare(name, data, quick, seed)

    def run() -> Reproduction:
        data_name = experiment.fixed_data if dataset is None else dataset.name
        origin = PAPERS_OWN if dataset is None else data_origin(dataset, experiment.data_kind)
        report = Reproduction(experiment, data_name, origin, bool(quick), int(seed))
        if origin != PAPERS_OWN:
            report.notes.append("The published numbers come from other data than these.")
        fill_in = pkgutil.resolve_name(f"fdcore.papers.{experiment.runner}")
        if dataset is None:
            fill_in(report)
        else:
            fill_in(report, dataset)
        return report

    return cached(key, run)


def is_reproduced(
    name: str, data: Dataset | str | Path | None = None, *, quick: bool = False, seed: int = 0
) -> bool:
    """Say whether `reproduce` would answer from the cache."""
    return is_cached(_prepare(name, data, quick, seed)[-1])


def _prepare(
    name: str, data: Dataset | str | Path | None, quick: bool, seed: int
) -> tuple[Experiment, Dataset | None, str]:
    check_choice("The experiment", name, EXPERIMENTS)
    experiment = EXPERIMENTS[name]
    settings = (name, bool(quick), check_count("seed", seed, least=0, most=MAX_SEED))
    if experiment.data_kind is None:
        if data is not None:
            raise InputError(f"{name} uses no recordings. Leave the data out.")
        return experiment, None, digest("reproduction", settings)
    dataset = load_dataset(f"simulated-{experiment.data_kind}" if data is None else data)
    # Names are part of the key, since the result shows them.
    names = [dataset.name, dataset.simulated, [(e.name, e.channel_names) for e in dataset]]
    has_torch = find_spec("torch") is not None
    return experiment, dataset, digest("reproduction", settings, dataset.digest, names, has_torch)
