"""Turn a row's results into lines that are each met, missed or only reported."""

from dataclasses import dataclass

from benchmarks.measure import Result
from benchmarks.plan import Entry, Row, Versus


@dataclass
class Verdict:
    figure: str
    ours: float | None
    peer: str = ""
    theirs: float | None = None
    #: Our figure over the peer's.
    ratio: float | None = None
    #: The ratio in the words of the target.
    reading: str = ""
    target: str = ""
    #: "met", "missed", "missing", "failed", or empty if there is no target.
    status: str = ""


def judge(row: Row, results: dict[Entry, Result]) -> list[Verdict]:
    ours = results[row.ours]
    verdicts = [_compare(versus, ours, results[versus.peer]) for versus in row.versus]
    return verdicts + [_limit(name, most, ours) for name, most in row.limits.items()]


def _compare(versus: Versus, ours: Result, theirs: Result) -> Verdict:
    label = versus.peer.label + ("" if theirs.mode is ours.mode else f" ({theirs.mode})")
    verdict = Verdict(versus.figure, ours.figure(versus.figure), label, theirs.figure(versus.figure))
    if versus.better:
        verdict.target = f">= {versus.better:g}x"
    elif versus.at_most:
        verdict.target = f"<= {versus.at_most:g}x"
    if not verdict.ours or not verdict.theirs:
        verdict.status = "missing" if theirs.missing and not ours.failure else "failed"
        return verdict
    verdict.ratio = ratio = verdict.ours / verdict.theirs
    if versus.better or (ratio < 1 and not versus.at_most):
        verdict.reading = f"{1 / ratio:.2f}x {'as fast' if versus.figure == 'ms' else 'fewer'}"
    else:
        verdict.reading = f"{ratio:.3g}x the {'time' if versus.figure == 'ms' else 'number'}"
    if verdict.target:
        verdict.status = "met" if ratio <= (versus.at_most or 1 / versus.better) else "missed"
    return verdict


def _limit(name: str, most: int, ours: Result) -> Verdict:
    if ours.failure:
        return Verdict(name, None, target=f"<= {most}", status="failed")
    worst = max(figures[name] for figures in ours.repeats)
    return Verdict(name, worst, target=f"<= {most}", status="met" if worst <= most else "missed")
