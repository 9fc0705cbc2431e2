"""Ending on a signal as on Ctrl-C, with everything tidied up."""

import signal
import sys


def exit_cleanly_on_signals() -> None:
    """SIGHUP is the terminal closing, unless `nohup` has it ignored."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda *_: sys.exit(0))
