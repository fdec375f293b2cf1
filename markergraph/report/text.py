"""Numbers and names as a reader should see them. A number that is missing reads as a dash."""

import math
import re
from collections.abc import Callable, Sequence

MISSING = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"
# Line breaks and tabs, and what XML cannot hold even when it is escaped.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def printable(text: object) -> str:
    return UNPRINTABLE.sub(" ", str(text))


def decimal(value: float, places: int = 2) -> str:
    if not math.isfinite(value):
        return MISSING
    return f"{value:z,.{places}f}".replace("-", MINUS)


def whole(value: float) -> str:
    return decimal(value, 0)


def percent(share: float) -> str:
    return f"{share:.0%}" if math.isfinite(share) else MISSING


def interval(low: float, high: float, written: Callable[[float], str] = decimal) -> str:
    known = math.isfinite(low) and math.isfinite(high)
    return f"{written(low)} to {written(high)}" if known else ""


def estimate(value: float, low: float, high: float) -> str:
    bounds = interval(low, high)
    return f"{decimal(value)} ({bounds})" if bounds else decimal(value)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def joined(texts: Sequence[str], comma: str = ", ") -> str:
    last = f"{comma}and " if comma != ", " and len(texts) > 2 else " and "
    return last.join(filter(None, [comma.join(texts[:-1]), *texts[-1:]]))
