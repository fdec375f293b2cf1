"""How a P-value or a q-value is written, in findings, tables and figures alike."""

import math


def format_p(p: float) -> str:
    """Two significant digits, or more where two would round onto the 0.05 line."""
    if not math.isfinite(p):
        return "\N{EN DASH}"
    if p < 0.0001:
        # A tail too thin for a float is not zero.
        return f"{max(p, 1e-300):.1e}"
    digits = next((count for count in range(2, 6) if f"{p:.{count}g}" != "0.05"), 2)
    return f"{p:#.{digits}g}"
