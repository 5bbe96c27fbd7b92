"""The command that tells what files hold."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from fdcore.cli.shared import Json, print_facts, print_json, print_table


def inspect(
    file: Annotated[Path, typer.Argument(help="A recording in any supported format.")],
    as_json: Json = False,
    **options: Any,
) -> None:
    """List a file's channels, their lengths and its sample rate."""
    from fdcore.core.display import rate_text
    from fdcore.data.readers import inspect_file

    info = inspect_file(file, **options)
    if as_json:
        print_json(asdict(info))
        return
    facts = info.summary()
    print_facts({name: facts[name] for name in facts if name not in ("Channels", "Samples")})
    rows = []
    for index, channel in enumerate(info.channels):
        length, rate = f"{channel.n_samples:,}", rate_text(channel.sample_rate)
        first = "  ".join(channel.first_values[:3])
        rows.append([index, channel.name, length, rate, channel.unit, first, channel.problem])
    header = ["index", "channel", "samples", "sample rate", "unit", "first values", "problem"]
    print_table(header, rows)
