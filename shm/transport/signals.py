"""Ending on a signal as on Ctrl-C, with everything tidied up."""

import _thread
import os
import signal
import sys
import time

_SIGNAL_OF: dict[type[BaseException], int] = {SystemExit: signal.SIGTERM, KeyboardInterrupt: signal.SIGINT}
_FINALISER_SECONDS = 0.02


def signal_this_process(number: int) -> None:
    """From any thread, so that the main thread runs the signal's handler."""
    if sys.platform == "win32":  # where `os.kill` would end it on the spot
        signal.raise_signal(number)
    else:
        os.kill(os.getpid(), number)


def _signal_again(number: int) -> None:
    time.sleep(_FINALISER_SECONDS)
    signal_this_process(number)


def _on_dropped_exception(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops what a signal's handler raises inside a finaliser, and the process would run on."""
    if number := _SIGNAL_OF.get(dropped.exc_type):
        _thread.start_new_thread(_signal_again, (number,))  # `threading` takes locks that the finaliser may be inside
    else:
        sys.__unraisablehook__(dropped)


def exit_cleanly_on_signals() -> None:
    """SIGHUP is the terminal closing, unless `nohup` has it ignored."""
    sys.unraisablehook = _on_dropped_exception
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda *_: sys.exit(0))
