"""Every optimizer by name. One that is listed here is offered by recipes and pages."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from fdcore.core.errors import InputError
from fdcore.core.settings import check_arguments
from fdcore.core.stages import Stage, Table, own_name
from fdcore.optimizers.dbo import dbo, idbo
from fdcore.optimizers.ga import ga
from fdcore.optimizers.gto import gto, olgto
from fdcore.optimizers.gwo import gwo
from fdcore.optimizers.hho import hho
from fdcore.optimizers.ngo import ngo
from fdcore.optimizers.pso import pso
from fdcore.optimizers.references import differential_evolution, grid_search, random_search
from fdcore.optimizers.ssa import ssa
from fdcore.optimizers.woa import woa

GTO_SOURCE, DBO_SOURCE = "Abdollahzadeh et al., 2021", "Xue and Shen, 2023"
OLGTO_PAPER = "Machines 12, 637, 2024, doi:10.3390/machines12090637"
IDBO_PAPER = "Appl. Sci. 14, 289, 2024, doi:10.3390/app14010289"


@dataclass(frozen=True)
class Optimizer(Stage):
    """An algorithm. `run` takes a `Search`, and its settings are called options."""

    min_population: int = 2

    @property
    def name(self) -> str:
        """Its key in `OPTIMIZERS`, or else its title."""
        return next((key for key, listed in OPTIMIZERS.items() if listed == self), self.title)

    @property
    def switches(self) -> tuple[str, ...]:
        """The improvements that can be turned off, as in `options={name: False}`."""
        return tuple(name for name, default in self.defaults.items() if default is True)

    def check_options(self, options: Mapping[str, Any] | None) -> dict[str, Any]:
        if not isinstance(options, Mapping | None):
            raise InputError(f"options must be a dict of settings; got {options!r}.")
        for name in (options or {}).keys() - self.defaults.keys():
            known = ", ".join(self.defaults) or "none"
            raise InputError(f"{self.title} has no option {name!r}. Its options: {known}.")
        check_arguments(self.run, options or {})
        return dict(options or {})


OptimizerLike = str | Callable[..., None] | Optimizer


def _own(run: Callable[..., None]) -> Optimizer:
    optimizer = Optimizer(own_name(run), run, min_population=1)
    optimizer.check_signature("a Search", "my_optimizer(search, *, step=0.1)", None)
    return next((listed for listed in OPTIMIZERS.values() if listed.run is run), optimizer)


def _improved(base: str, paper: str, options: Mapping[str, Any]) -> str:
    """Credit an improved optimizer, and name the improvements that were turned off."""
    off = [name.replace("_", " ") for name, value in options.items() if value is False]
    return f"{base}; {paper}" + (f", without {', '.join(off)}" if off else "")


OPTIMIZERS: Table[Optimizer] = Table(
    "optimizer",
    {
        "gto": Optimizer("Gorilla troops (GTO)", gto, citation=GTO_SOURCE),
        "olgto": Optimizer(
            "Improved gorilla troops (OLGTO)",
            olgto,
            citation=partial(_improved, GTO_SOURCE, OLGTO_PAPER),
        ),
        "dbo": Optimizer("Dung beetle (DBO)", dbo, min_population=4, citation=DBO_SOURCE),
        "idbo": Optimizer(
            "Improved dung beetle (IDBO)",
            idbo,
            min_population=4,
            citation=partial(_improved, DBO_SOURCE, IDBO_PAPER),
        ),
        "gwo": Optimizer(
            "Grey wolf (GWO)", gwo, min_population=3, citation="Mirjalili et al., 2014"
        ),
        "woa": Optimizer("Whale (WOA)", woa, citation="Mirjalili and Lewis, 2016"),
        "hho": Optimizer("Harris hawks (HHO)", hho, citation="Heidari et al., 2019"),
        "ngo": Optimizer("Northern goshawk (NGO)", ngo, citation="Dehghani et al., 2021"),
        "ssa": Optimizer("Sparrow search (SSA)", ssa, citation="Xue and Shen, 2020"),
        "random": Optimizer(
            "Random search", random_search, min_population=1, citation="Bergstra and Bengio, 2012"
        ),
        "grid": Optimizer("Grid search", grid_search, min_population=1),
        "de": Optimizer(
            "Differential evolution",
            differential_evolution,
            min_population=5,
            citation="Storn and Price, 1997",
        ),
        "pso": Optimizer("Particle swarm (PSO)", pso, citation="Kennedy and Eberhart, 1995"),
        "ga": Optimizer("Genetic algorithm (GA)", ga, citation="Deb and Agrawal, 1995"),
    },
    wrap=_own,
)
