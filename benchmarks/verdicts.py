"""Turn a row's results into lines that are each met, missed or only reported."""

from dataclasses import dataclass, field
from statistics import median

from benchmarks.launch import Outcome
from benchmarks.plan import Entry, Mode, Row, Versus

#: A ratio within this factor of its target, on either side, could be noise.
NEAR = 1.3


@dataclass
class Result:
    """One entry's figures from each repeat, or why it has none."""

    mode: Mode
    repeats: list[dict[str, float]] = field(default_factory=list)
    missing: str | None = None
    failure: str | None = None
    #: The back end that drew, for tandem2d.
    backend: str = ""

    def add(self, outcome: Outcome) -> None:
        self.repeats.append(outcome.figures)
        self.backend = outcome.backend

    def figure(self, name: str) -> float | None:
        if self.missing or self.failure:
            return None
        return median(figures[name] for figures in self.repeats)


@dataclass
class Verdict:
    figure: str
    ours: float | None
    peer: str = ""
    theirs: float | None = None
    #: How many times better our figure is than the peer's.
    lead: float | None = None
    #: False where the peer is tandem2d itself, with another setting, scene or revision.
    is_rival: bool = False
    #: The ratio in the words of the target.
    reading: str = ""
    target: str = ""
    #: "met", "missed", "missing", "failed", or empty if there is no target.
    status: str = ""


def judge(row: Row, results: dict[Entry, Result]) -> list[Verdict]:
    verdicts = [_compare(row, versus, results) for versus in row.versus]
    return verdicts + [_limit(name, most, results[row.ours]) for name, most in row.limits.items()]


def unsettled(row: Row, results: dict[Entry, Result]) -> list[Entry]:
    """The entries that are worth another repeat, because it could change a verdict."""
    peers = [
        versus.peer
        for versus in row.versus
        if versus.least_lead
        and (lead := _compare(row, versus, results).lead)
        and 1 / NEAR < lead / versus.least_lead < NEAR
    ]
    return [row.ours, *peers] if peers else []


def _compare(row: Row, versus: Versus, results: dict[Entry, Result]) -> Verdict:
    ours, theirs = results[row.ours], results[versus.peer]
    label = versus.peer.label + ("" if theirs.mode is ours.mode else f" ({theirs.mode})")
    verdict = Verdict(versus.figure, ours.figure(versus.figure), label, theirs.figure(versus.figure))
    verdict.is_rival = versus.peer.library.sides != row.ours.library.sides
    if versus.better:
        verdict.target = f">= {versus.better:g}x"
    elif versus.at_most:
        verdict.target = f"<= {versus.at_most:g}x"
    if not verdict.ours or not verdict.theirs:
        is_missing = (ours.missing or theirs.missing) and not ours.failure
        verdict.status = "missing" if is_missing else "failed"
        return verdict
    ratio, is_time = verdict.ours / verdict.theirs, versus.figure.startswith("ms")
    verdict.lead = ratio if row.ours.finds_most else 1 / ratio
    if row.ours.finds_most:
        verdict.reading = f"{ratio:.2f}x as many"
    elif versus.better or (ratio < 1 and not versus.at_most):
        verdict.reading = f"{1 / ratio:.2f}x {'as fast' if is_time else 'fewer'}"
    else:
        verdict.reading = f"{ratio:.3g}x the {'time' if is_time else 'number'}"
    if versus.least_lead:
        verdict.status = "met" if verdict.lead >= versus.least_lead else "missed"
    return verdict


def _limit(name: str, most: int | None, ours: Result) -> Verdict:
    target = "" if most is None else f"<= {most}"
    if ours.missing or ours.failure:
        return Verdict(name, None, target=target, status="missing" if ours.missing else "failed")
    if most is None:
        return Verdict(name, ours.figure(name))
    worst = max(figures[name] for figures in ours.repeats)
    return Verdict(name, worst, target=target, status="met" if worst <= most else "missed")
