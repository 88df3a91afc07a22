"""Time contenders against each other in one run."""

import time
from collections.abc import Callable


def race(contenders: dict[str, Callable[[], object]], seconds: float = 0.3) -> dict[str, float]:
    """The best time of each contender.

    They take turns in three rounds, so that a slow spell of the machine hits all alike. In a
    round each is called at least once, and until its share of `seconds` is spent. Keeping the
    best time leaves out compilation.
    """
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(3):
        for name, call in contenders.items():
            deadline = time.perf_counter() + seconds / 3
            while True:
                start = time.perf_counter()
                call()
                stop = time.perf_counter()
                best[name] = min(best[name], stop - start)
                if stop > deadline:
                    break
    return best


def duration(seconds: float) -> str:
    """A time to three significant figures."""
    for unit, scale in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * scale:
            return f"{seconds / scale:.3g}\N{NO-BREAK SPACE}{unit}"
    return f"{seconds:.3g}\N{NO-BREAK SPACE}s"


def ratio(value: float) -> str:
    """A speed ratio, with a decimal only when it is small."""
    return f"{value:.1f}×" if value < 10 else f"{value:,.0f}×"
