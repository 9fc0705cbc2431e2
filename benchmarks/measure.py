"""Check and time the entries of a row, taking turns so that a busy moment hits them alike."""

import sys
from dataclasses import dataclass, field
from statistics import median

from benchmarks.display import Display
from benchmarks.launch import Job, Outcome, TrialError, launch
from benchmarks.picture import find_fault
from benchmarks.plan import Entry, Mode, Row


@dataclass
class Result:
    """One entry's figures from each repeat, or why it has none."""

    mode: Mode
    repeats: list[dict[str, float]] = field(default_factory=list)
    missing: str | None = None
    failure: str | None = None

    def figure(self, name: str) -> float | None:
        if self.missing or self.failure:
            return None
        return median(figures[name] for figures in self.repeats)


class Bench:
    def __init__(self, repeats: int, seconds: float) -> None:
        self.repeats, self.seconds = repeats, seconds
        self.versions: dict[str, str] = {}
        self.drivers: set[str] = set()
        self._checked: set[Entry] = set()
        self._display = Display()

    def measure(self, row: Row) -> dict[Entry, Result]:
        results = {entry: Result(entry.mode_in(row.mode), missing=self._why_missing(entry)) for entry in row.entries}
        for repeat in range(1, self.repeats + 1):
            for entry, result in results.items():
                if result.missing or result.failure:
                    continue
                print(f"  {repeat}/{self.repeats} {entry.label}: ", end="", file=sys.stderr, flush=True)
                try:
                    result.repeats.append(self._time(entry, result.mode))
                    print(f"{result.repeats[-1]['ms']:.3g} ms", file=sys.stderr)
                except TrialError as error:
                    result.failure = str(error)
                    print(f"failed: {result.failure.splitlines()[-1]}", file=sys.stderr)
        return results

    def close(self) -> None:
        self._display.close()

    def _why_missing(self, entry: Entry) -> str | None:
        return entry.library.why_missing() or (self._display.why_missing() if entry.library.needs_display else None)

    def _time(self, entry: Entry, mode: Mode) -> dict[str, float]:
        # Engine cost draws no pixels, so its check takes a process of its own.
        if mode is Mode.ENGINE and entry not in self._checked:
            self._run(Job(entry, Mode.PIXELS, check=True, seconds=0))
        return self._run(Job(entry, mode, check=entry not in self._checked, seconds=self.seconds)).figures

    def _run(self, job: Job) -> Outcome:
        library = job.entry.library
        outcome = launch(job, self._display.environment() if library.needs_display else {})
        self.versions[library.name] = outcome.version
        if outcome.driver and job.mode is Mode.PIXELS:
            self.drivers.add(outcome.driver)
        if outcome.driver and job.mode is Mode.ENGINE and "NOOP" not in outcome.driver:
            raise TrialError(f"engine cost needs Mesa: GALLIUM_NOOP had no effect on {outcome.driver}")
        if job.check:
            if fault := find_fault(job.entry.scenario, outcome.picture, outcome.answers):
                raise TrialError(fault)
            self._checked.add(job.entry)
        return outcome
