"""What a 95% interval allows, and the words for what it shows of a parameter."""

from math import log

from scipy.special import ndtri, stdtrit

IDENTIFIED, NOT_IDENTIFIED = "identified", "not identified"
ON_BOUND = {side: f"on its {side} bound" for side in ("lower", "upper")}


def allowed_drop(n: int, means: int = 1) -> float:
    """How far the log-likelihood may fall inside a 95% interval, given n rats or other units.

    It is n/2 · log(1 + t²/df), which is exact for one of that many `means` in a regression on n
    normal values. It tends to the usual 1.92, which is also taken for one rat alone.
    """
    if n < 2:
        return float(ndtri(0.975) ** 2 / 2)
    df = n - means
    return n / 2 * log(1 + float(stdtrit(df, 0.975)) ** 2 / df)
