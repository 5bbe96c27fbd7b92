"""What the readers of recipes, runs and models share: versions and readable faults."""

from pydantic import ValidationError

from fdcore.core.errors import InputError

MAX_FAULTS_SHOWN = 5


def check_format(kind: str, found: object, supported: int) -> None:
    if found != supported:
        raise InputError(
            f"This {kind} has format {found!r}, and this fdcore reads format {supported}. "
            "If a newer fdcore wrote it, upgrade."
        )


def explain(error: ValidationError) -> str:
    """Say where each fault is and what is wrong there."""
    faults = []
    for fault in error.errors()[:MAX_FAULTS_SHOWN]:
        if fault["type"] == "extra_forbidden":
            problem = "there is no such setting"
        elif fault["type"] == "value_error":
            problem = str(fault["ctx"]["error"]).rstrip(".")
        else:
            problem = f"{fault['msg']}; got {fault['input']!r:.60}"
        place = ".".join(map(str, fault["loc"]))
        faults.append(f"{place}: {problem}." if place else f"{problem}.")
    return " ".join(faults)
