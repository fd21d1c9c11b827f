"""Numbers as the report writes them."""


def number(value: float) -> str:
    """Three significant digits, but every digit before the point."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:z.3g}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    return "{} min {} s".format(*divmod(round(seconds), 60))
