"""Figures as PDF or SVG, at the size at which a paper prints them."""

from pathlib import Path

from plotly.graph_objects import Figure

from fdcore.core.checks import check_choice, check_positive
from fdcore.core.display import Displayable
from fdcore.core.errors import InputError, MissingExtraError, import_extra
from fdcore.core.folders import write_file

FORMATS = ("pdf", "svg")
WIDTHS_MM = {"column": 89.0, "page": 183.0}
# Figures are laid out larger and then scaled, which brings their 13 px text to 7 points.
SCALE, FONT_PX = 0.72, 13
PIXELS_A_MM = 96 / 25.4


def save_figure(
    figure: Figure | Displayable, path: str | Path, *, width: str | float = "column"
) -> None:
    """Save a figure at the size at which a paper prints it.

    Args:
        figure: Any fdcore figure, or a result, whose main figure is then saved.
        path: A file that ends in `.pdf` or `.svg`.
        width: "column" (89 mm), "page" (183 mm) or a number of millimetres.
    """
    content = figure_bytes(figure, Path(path).suffix.lower().removeprefix("."), width=width)
    write_file(path, content)


def figure_bytes(
    figure: Figure | Displayable, kind: str, *, width: str | float = "column"
) -> bytes:
    check_choice("A figure's file type", kind, FORMATS)
    if isinstance(width, str):
        check_choice("width, unless it is in millimetres,", width, WIDTHS_MM)
        width = WIDTHS_MM[width]
    pixels = round(check_positive("width", width) * PIXELS_A_MM / SCALE)
    if not isinstance(figure, Figure | Displayable):
        raise InputError(f"Give a figure, or a result that has one; got {type(figure).__name__}.")
    kaleido = import_extra("kaleido", extra="figures", feature="Saving a figure as PDF or SVG")
    printed = Figure(figure if isinstance(figure, Figure) else figure.plot())
    printed.update_layout(template="plotly_white", font={"size": FONT_PX, "color": "black"})
    printed.layout.updatemenus = printed.layout.sliders = ()
    drawn = printed.to_dict()
    for trace in drawn["data"]:
        trace["type"] = trace["type"].removesuffix("gl")  # WebGL would give a bitmap.
    size = {"width": pixels, "height": printed.layout.height or 360, "scale": SCALE}
    try:
        # MathJax would be fetched from the internet.
        content: bytes = kaleido.calc_fig_sync(
            drawn, size | {"format": kind}, kopts={"mathjax": False}
        )
    except kaleido.errors.ChromeNotFoundError as error:
        raise MissingExtraError(
            "Saving a figure needs Chrome or Chromium. Install one, or run: plotly_get_chrome"
        ) from error
    return content
