"""What `tandem2d run` and `tandem2d demo` impose on the Director that the program opens."""

from dataclasses import dataclass


@dataclass
class RunOptions:
    headless: bool = False
    frames: int | None = None
    screenshot: str | None = None


imposed = RunOptions()
