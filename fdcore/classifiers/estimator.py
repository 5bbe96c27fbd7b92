"""An entry of the tables of classifiers and reducers."""

import inspect
import pkgutil
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fdcore.core.checks import check_choice
from fdcore.core.errors import InputError
from fdcore.core.settings import Settings, settings_of
from fdcore.core.stages import Stage, own_name

# Two threads that import scikit-learn by different modules can deadlock.
_importing = threading.Lock()


@dataclass(frozen=True)
class Estimator(Stage):
    """`run` is a scikit-learn estimator class, or its "module.Name" in this folder.

    A named class is imported when it is first needed, so that no work waits for the libraries
    of all the others. The estimator gets rows of features unless it `takes_windows`, and then
    (windows, channels or modes, samples) in single precision. Its settings can be checked
    without that import if it inherits them from the class that they are `declared_in`.
    """

    run: Any
    takes_windows: bool = False
    declared_in: type | None = None

    @property
    def estimator(self) -> Any:
        if not isinstance(self.run, str):
            return self.run
        with _importing:
            return pkgutil.resolve_name(f"{__package__}.{self.run}")

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.estimator)

    @property
    def settings(self) -> type[Settings]:
        return settings_of(self.declared_in or self.estimator)

    def build(self, settings: Mapping[str, Any], **supplied: Any) -> Any:
        """Return it unfitted, with its settings and whichever supplied values it takes."""
        return self.estimator(**self.accepted(supplied) | dict(settings))


class OwnEstimator(Estimator):
    """A user's estimator, which is an instance and keeps what it was given.

    It gets windows in place of features if its attribute `takes_windows` is true.
    """

    @classmethod
    def of(cls, estimator: Any, *, method: str) -> "OwnEstimator":
        from sklearn.base import RegressorMixin

        name = own_name(estimator)
        if method == "predict" and hasattr(estimator, "state_dict"):
            raise InputError("Give a torch module as fdcore.Network(make), where make builds it.")
        if isinstance(estimator, type):
            raise InputError(f"Give an estimator, as in {name}(), not its class.")
        is_regressor = method == "predict" and isinstance(estimator, RegressorMixin)
        if is_regressor or not (hasattr(estimator, method) and hasattr(estimator, "get_params")):
            job = "name classes" if method == "predict" else "transform new windows"
            raise InputError(f"{name} cannot {job}.")
        return cls(name, estimator, getattr(estimator, "takes_windows", False))

    def checked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        for name in values:
            check_choice("A setting", name, self.estimator.get_params())
        if "inputs" in values and hasattr(self.estimator, "takes_windows"):
            raise InputError("Give inputs to Network itself, since they decide the earlier stages.")
        return dict(values)

    def build(self, settings: Mapping[str, Any], **supplied: Any) -> Any:
        from sklearn.base import clone

        estimator = clone(self.estimator)
        unset = [name for name, value in estimator.get_params().items() if value is None]
        taken = {name: supplied["random_state"] for name in unset if name.endswith("random_state")}
        if "cv" in unset and "cv" in supplied:
            taken["cv"] = supplied["cv"]
        return estimator.set_params(**taken | dict(settings))
