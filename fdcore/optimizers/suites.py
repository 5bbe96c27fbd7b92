"""Racing optimizers over a whole suite of test functions, and ranking them over it."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from fdcore.core.checks import check_choice
from fdcore.core.errors import InputError
from fdcore.core.progress import tracked
from fdcore.optimizers.cec import CEC_2022, CecProblem
from fdcore.optimizers.comparison import DEFAULT_METHODS, Methods, compare_optimizers
from fdcore.optimizers.functions import TEST_FUNCTIONS, Problem
from fdcore.optimizers.objective import Objective
from fdcore.optimizers.race import Race

Entry = tuple[Objective, ArrayLike]
Suite = Mapping[str, Problem | CecProblem | Entry]

DEFAULT_EVALUATIONS = 5000


def _numbered(*names: str) -> dict[str, Problem]:
    return {f"F{number}": TEST_FUNCTIONS[name] for number, name in enumerate(names, 1)}


# The papers' suites keep their numbering. The IDBO paper's results fit "likely", not "stated".
SUITES: dict[str, Mapping[str, Problem | CecProblem]] = {
    "classical": TEST_FUNCTIONS,
    "cec2022": CEC_2022,
    "olgto": {"F6": TEST_FUNCTIONS["offset-sphere"], "F12": TEST_FUNCTIONS["penalized"]},
    "idbo-stated": _numbered(
        "sphere", "schwefel-1.2", "rosenbrock", "schwefel-2.26", "ackley", "penalized"
    ),
    "idbo-likely": _numbered(
        "sphere", "schwefel-2.22", "schwefel-2.21", "quartic", "different-powers", "ackley"
    ),
}


def compare_on_suite(
    suite: str | Suite = "classical",
    *,
    methods: Methods = DEFAULT_METHODS,
    n_variables: int = 10,
    shifted: bool = True,
    population: int = 30,
    **settings: Any,
) -> Race:
    """Race the methods on every function of a suite, and rank them over it.

    Args:
        suite: A name in `SUITES`, or a dict of test functions or (f, bounds) pairs by label.
        methods: As `compare_optimizers` takes them.
        n_variables: Of each test function.
        shifted: Whether each test function's optimum is moved away from the origin.
        population: The members of each swarm.
        **settings: For `compare_optimizers`: `trials`, `seed`, `max_evaluations`, `iterations`,
            `integer`, `log`, `log_step`, `vectorized` and `parallel`. Without a budget among
            them, each run gets 5,000 evaluations.

    >>> compare_on_suite("olgto", methods=["pso", "random"], trials=3, iterations=30).leader
    'pso'
    """
    if isinstance(suite, str):
        check_choice("suite", suite, SUITES)
        suite = SUITES[suite]
    if not isinstance(suite, Mapping) or not suite:
        raise InputError(
            f"suite must be one of {', '.join(SUITES)}, or a dict of functions; got {suite!r}."
        )
    # Every entry is checked before the first race starts.
    entries = {label: _entry(label, entry, n_variables, shifted) for label, entry in suite.items()}
    moved = [f for f, _ in entries.values() if isinstance(f, Problem) and f.is_shifted]
    copies = [f for f in moved if any(f.copy_of is other.formula for other in moved)]
    if "iterations" not in settings:
        settings.setdefault("max_evaluations", DEFAULT_EVALUATIONS)
    races = {}
    for label, (f, bounds) in tracked("Racing over a suite", entries.items()):
        if f in copies:  # The shift has made it the same as another, which would count twice.
            continue
        options: dict[str, Any] = {"vectorized": isinstance(f, Problem | CecProblem)} | settings
        options.update(name=f"Racing on {label}", population=population)
        races[label] = compare_optimizers(f, bounds, methods=methods, **options)
    return Race.over(races)


def _entry(label: str, entry: Any, n_variables: int, shifted: bool) -> Entry:
    match entry:
        case Problem() | CecProblem():
            problem = entry.shifted() if shifted else entry
            return problem, problem.bounds(n_variables)
        case (f, bounds) if callable(f):
            return f, bounds
    raise InputError(f"{label!r} must be a test function or a pair (f, bounds); got {entry!r}.")
