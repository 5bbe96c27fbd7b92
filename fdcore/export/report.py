"""Diagnoses, physical checks or a trend as one HTML file that needs no network."""

from datetime import datetime
from pathlib import Path

import jinja2
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

import fdcore
from fdcore.condition.checking import Checks
from fdcore.condition.evidence import Evidence
from fdcore.core.folders import write_file
from fdcore.models.diagnosis import Diagnoses, Diagnosis
from fdcore.models.model import Model
from fdcore.monitoring.trend import Trend
from fdcore.plots.trends import plot_trend

# Beyond this, figures would make the report too slow to open.
MAX_ILLUSTRATED = 50

Reported = Diagnoses | Diagnosis | Checks | Evidence | Trend


def report_html(diagnoses: Reported, *, model: Model | None = None) -> str:
    """Return what to act on, an overview, and then each recording's findings and figures."""
    if isinstance(diagnoses, Trend):
        return _trend_html(diagnoses)
    batch = Diagnoses((diagnoses,)) if isinstance(diagnoses, Diagnosis) else diagnoses
    batch = Checks((batch,)) if isinstance(batch, Evidence) else batch
    findings: list[Diagnosis | Evidence] = [*batch.found]
    return _render(
        "report.html",
        batch=batch,
        model=model,
        sections=[
            (finding, _figures(finding) if index < MAX_ILLUSTRATED else [])
            for index, finding in enumerate(findings)
        ],
        max_illustrated=MAX_ILLUSTRATED,
    )


def write_report(diagnoses: Reported, path: str | Path, *, model: Model | None = None) -> None:
    """Write a report as one HTML file that needs no network.

    Args:
        diagnoses: What `model.diagnose`, `check` or `trend` returned.
        path: The file to write.
        model: The model that made the diagnoses, which the report then describes.
    """
    write_file(path, report_html(diagnoses, model=model))


def _trend_html(trend: Trend) -> str:
    """Return the fleet, and then a page for each machine."""
    sections = []
    for index, findings in enumerate(trend.ranked):
        is_drawn = findings.history.channels and index < MAX_ILLUSTRATED
        figure = _embedded(plot_trend(findings).update_layout(height=380)) if is_drawn else ""
        sections.append((findings, figure))
    return _render("trend.html", trend=trend, sections=sections)


def _render(template: str, **values: object) -> str:
    templates = jinja2.Environment(loader=jinja2.PackageLoader("fdcore.export"), autoescape=True)
    return templates.get_template(template).render(
        plotly_script=get_plotlyjs(),
        written=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        version=fdcore.__version__,
        **values,
    )


def _figures(finding: Diagnosis | Evidence) -> list[str]:
    votes = finding if isinstance(finding, Diagnosis) and finding.vote_holds else None
    evidence = finding.evidence if isinstance(finding, Diagnosis) else finding
    rotor = evidence.rotor if evidence.rotor.panels else None
    parts = (votes, finding.bearing_check, finding.gear_check, rotor, evidence.run_up)
    return [_embedded(part.plot()) for part in parts if part is not None]


def _embedded(figure: Figure) -> str:
    return figure.update_layout(template="plotly_white").to_html(
        full_html=False,
        include_plotlyjs=False,
        config={"displaylogo": False, "showSendToCloud": False},
    )
