"""The command line's messages. They may quote an untrusted file, so they never hold a terminal's escapes."""

import sys

from logic_proc.connection.traces.sanitizer import printable


def say(text: str) -> None:
    print("tandem2d:", "\n".join(map(printable, text.split("\n"))), file=sys.stderr)
