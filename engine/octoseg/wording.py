"""Numbers in messages."""


def counted(count: int, noun: str) -> str:
    """As in "1 point" and "2,000 points"."""
    return f"{count:,} {noun}" + "s" * (count != 1)
