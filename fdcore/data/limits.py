"""How much fdcore agrees to read, so that a wrong or hostile file fails at once."""

from fdcore.core.errors import InputError

MAX_FILE_BYTES = 2 * 10**9
MAX_UNPACKED_BYTES = 10 * 10**9
MAX_MEMBERS = 100_000
MAX_SAMPLES = 250_000_000
MAX_CHANNELS = 10_000
MAX_SHEET_CELLS = 50_000_000


def check_limit(what: str, amount: float, limit: int) -> None:
    if amount > limit:
        raise InputError(
            f"It has {amount:,.0f} {what}, and the limit is {limit:,}. Split it into smaller files."
        )


def check_samples(count: float) -> None:
    check_limit("samples", count, MAX_SAMPLES)


def check_unpacked_file(size: float) -> None:
    """Check what one compressed file would take up in memory."""
    check_limit("bytes when unpacked", size, MAX_FILE_BYTES)
