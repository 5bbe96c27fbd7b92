"""Every optimizer by name. One that is listed here is offered by recipes and pages."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from fdcore.core.errors import InputError
from fdcore.optimizers.dbo import dbo, idbo
from fdcore.optimizers.gto import gto, olgto
from fdcore.optimizers.gwo import gwo
from fdcore.optimizers.hho import hho
from fdcore.optimizers.ngo import ngo
from fdcore.optimizers.references import differential_evolution, grid_search, random_search
from fdcore.optimizers.ssa import ssa
from fdcore.optimizers.woa import woa


@dataclass(frozen=True)
class Optimizer:
    """An algorithm. `run` takes a `Search`; its keyword-only parameters are its options."""

    title: str
    run: Callable[..., None]
    min_population: int = 2

    @property
    def options(self) -> dict[str, Any]:
        """Each option with its default."""
        return dict(self.run.__kwdefaults__ or {})

    @property
    def switches(self) -> tuple[str, ...]:
        """The improvements that can be turned off, as in `options={name: False}`."""
        return tuple(name for name, default in self.options.items() if default is True)

    def check_options(self, options: Mapping[str, Any] | None) -> dict[str, Any]:
        if not isinstance(options, Mapping | None):
            raise InputError(f"options must be a dict of settings; got {options!r}.")
        for name, value in (options or {}).items():
            if name not in self.options:
                known = ", ".join(self.options) or "none"
                raise InputError(f"{self.title} has no option {name!r}. Its options: {known}.")
            if name in self.switches:
                if not isinstance(value, bool | np.bool_):
                    raise InputError(f"{name} must be True or False; got {value!r}.")
            elif value is not self.options[name] and not (
                isinstance(value, Real) and 0 <= float(value) < math.inf
            ):
                raise InputError(f"{name} must be a number of at least 0; got {value!r}.")
        return dict(options or {})


OPTIMIZERS = {
    "gto": Optimizer("Gorilla troops (GTO)", gto),
    "olgto": Optimizer("Improved gorilla troops (OLGTO)", olgto),
    "dbo": Optimizer("Dung beetle (DBO)", dbo, min_population=4),
    "idbo": Optimizer("Improved dung beetle (IDBO)", idbo, min_population=4),
    "gwo": Optimizer("Grey wolf (GWO)", gwo, min_population=3),
    "woa": Optimizer("Whale (WOA)", woa),
    "hho": Optimizer("Harris hawks (HHO)", hho),
    "ngo": Optimizer("Northern goshawk (NGO)", ngo),
    "ssa": Optimizer("Sparrow search (SSA)", ssa),
    "random": Optimizer("Random search", random_search, min_population=1),
    "grid": Optimizer("Grid search", grid_search, min_population=1),
    "de": Optimizer("Differential evolution", differential_evolution, min_population=5),
}
