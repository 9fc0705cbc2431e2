"""Check and time the entries of a row, taking turns so that a busy moment hits them alike."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property

import numpy as np

from benchmarks.display import Display
from benchmarks.launch import Job, Outcome, TrialError, launch, our_driver
from benchmarks.libraries import TANDEM2D, Library
from benchmarks.picture import find_fault, find_mismatch
from benchmarks.plan import Entry, Mode, Row
from benchmarks.scenarios.base import Scenario
from benchmarks.verdicts import Result, unsettled


class Bench:
    def __init__(self, repeats: int, seconds: float, always_repeat: bool = False) -> None:
        self.repeats, self.seconds, self.always_repeat = repeats, seconds, always_repeat
        self.versions: dict[str, str] = {}
        #: By library.
        self.drivers: dict[str, str] = {}
        self._checked: set[tuple[Entry, Mode]] = set()
        #: Of the scenarios that have no expected picture.
        self._first_pictures: dict[Scenario, np.ndarray] = {}
        self._results: dict[tuple[Entry, Mode], Result] = {}
        self._display = Display()

    @cached_property
    def has_engine_cost(self) -> bool:
        return "NOOP" in our_driver(Mode.ENGINE)

    def mode_of(self, row: Row) -> Mode:
        return Mode.PIXELS if row.mode is Mode.ENGINE and not self.has_engine_cost else row.mode

    def check(self, rows: list[Row]) -> None:
        """Check ahead the entries that draw no pixels while timed: nothing is timed here, so they share processes."""
        entries = [entry for row in rows for entry in row.entries if self._result(entry, row).mode is Mode.ENGINE]
        jobs = self._shared_jobs(dict.fromkeys(map(_picture_of, entries)), Mode.PIXELS, seconds=0)
        # Started here, because two threads could each start one.
        for job in jobs:
            self._environment(job)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(self._try_shared, jobs))

    def time_together(self, rows: list[Row]) -> None:
        """Time ahead the rows that allow it, in one process a library."""
        by_mode: dict[Mode, dict[Entry, Result]] = defaultdict(dict)
        for row in rows:
            for entry in row.entries if row.shares_process else ():
                if not (result := self._result(entry, row)).repeats:
                    by_mode[result.mode][_unlabelled(entry)] = result
        for mode, results in by_mode.items():
            ready = [entry for entry in results if mode is not Mode.ENGINE or self._is_checked(entry, mode)]
            for job in self._shared_jobs(ready, mode, self.seconds / 2):
                print(f"  {len(job.entries)} of {job.entries[0].library.name}, {mode}", file=sys.stderr)
                for entry, outcome in zip(job.entries, self._try_shared(job), strict=False):
                    results[entry].add(outcome)

    def measure(self, row: Row) -> dict[Entry, Result]:
        results = {entry: self._result(entry, row) for entry in row.entries}
        for repeat in range(1, self.repeats + 1):
            for entry in row.entries if repeat == 1 or self.always_repeat else unsettled(row, results):
                result = results[entry]
                if result.missing or result.failure or len(result.repeats) >= repeat:
                    continue
                print(f"  {repeat}/{self.repeats} {entry.label}: ", end="", file=sys.stderr, flush=True)
                try:
                    result.add(self._time(entry, result.mode))
                    print(f"{result.repeats[-1][entry.main_figure]:.3g} {entry.main_figure}", file=sys.stderr)
                except TrialError as error:
                    result.failure = str(error)
                    print(f"failed: {result.failure.splitlines()[-1]}", file=sys.stderr)
        return results

    def close(self) -> None:
        self._display.close()

    def _result(self, entry: Entry, row: Row) -> Result:
        """Rows that name the same thing share its figures."""
        mode = entry.mode_in(self.mode_of(row))
        fresh = Result(mode, missing=self._why_missing(entry, mode))
        return self._results.setdefault((_unlabelled(entry), mode), fresh)

    def _is_checked(self, entry: Entry, mode: Mode) -> bool:
        return (_picture_of(entry), mode.with_pixels) in self._checked

    def _why_missing(self, entry: Entry, mode: Mode) -> str | None:
        return (
            entry.why_missing()
            or (self._display.why_missing() if entry.library.needs_display or mode.in_window else None)
            or (self._display.why_no_keys() if entry.presses_keys else None)
        )

    def _shared_jobs(self, entries: Iterable[Entry], mode: Mode, seconds: float) -> list[Job]:
        groups: dict[Library, list[Entry]] = defaultdict(list)
        for entry in entries:
            if not self._why_missing(entry, mode):
                groups[entry.library].append(entry)
        return [Job(tuple(group), mode, mode is not Mode.ENGINE, seconds) for group in groups.values()]

    def _try_shared(self, job: Job) -> list[Outcome]:
        # After a failure, `measure` runs each entry alone, and reports the one at fault.
        try:
            return self._run(job)
        except TrialError as error:
            name, cause = job.entries[0].library.name, str(error).splitlines()[-1]
            print(f"  a shared process of {name} failed, so its entries run alone: {cause}", file=sys.stderr)
            return []

    def _time(self, entry: Entry, mode: Mode) -> Outcome:
        # Engine cost draws no pixels, so its check takes a process of its own.
        if mode is Mode.ENGINE and not self._is_checked(entry, mode):
            self._run(Job((entry,), Mode.PIXELS, check=True, seconds=0))
        job = Job((entry,), mode, check=not self._is_checked(entry, mode), seconds=self.seconds)
        return self._run(job)[0]

    def _environment(self, job: Job) -> dict[str, str]:
        if any(entry.presses_keys for entry in job.entries):
            return self._display.private_environment()
        return self._display.environment() if job.entries[0].library.needs_display or job.mode.in_window else {}

    def _run(self, job: Job) -> list[Outcome]:
        library = job.entries[0].library
        owns_screen = job.mode.in_window and self._display.needs_xvfb
        outcomes = launch(replace(job, owns_screen=owns_screen), self._environment(job))
        driver = outcomes[0].driver
        if not library.revision:
            self.versions[library.name] = outcomes[0].version
        if library is TANDEM2D and library.name not in self.drivers:
            self.drivers[library.name] = our_driver(Mode.PIXELS)
        if driver and job.mode is not Mode.ENGINE:
            self.drivers[library.name] = driver
        if driver and job.mode is Mode.ENGINE and "NOOP" not in driver:
            raise TrialError(f"engine cost needs Mesa: GALLIUM_NOOP had no effect on {driver}")
        if job.check:
            faults = {entry: self._fault(entry, outcome) for entry, outcome in zip(job.entries, outcomes, strict=True)}
            self._checked.update((_picture_of(entry), job.mode) for entry, fault in faults.items() if not fault)
            if fault := next(filter(None, faults.values()), None):
                raise TrialError(fault)
        return outcomes

    def _fault(self, entry: Entry, outcome: Outcome) -> str | None:
        scenario = entry.scenario
        if not scenario.has_expected_picture:
            return find_mismatch(outcome.picture, self._first_pictures.setdefault(scenario, outcome.picture))
        fault = find_fault(scenario, outcome.picture, outcome.answers)
        if not fault and outcome.shown is not None and (fault := find_fault(scenario, outcome.shown, outcome.answers)):
            return f"in the window, {fault}"
        return fault


def _unlabelled(entry: Entry) -> Entry:
    return replace(entry, label="")


def _picture_of(entry: Entry) -> Entry:
    """The entry without what cannot change its picture."""
    return Entry(entry.library, entry.scenario, "", entry.side, entry.options)
