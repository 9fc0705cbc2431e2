"""The monitors, and where a window fits on them. Positions and sizes are in GLFW's screen coordinates."""

from typing import Any, NamedTuple

import glfw

from render_proc.display.base import Place


class Monitor(NamedTuple):
    handle: Any
    corner: tuple[int, int]
    size: tuple[int, int]
    hertz: int


def switched_on() -> list[Monitor]:
    """The primary one first. GLFW still lists one that was switched off, with no mode or a mode of zeros."""
    monitors = []
    for handle in glfw.get_monitors():
        try:
            mode = glfw.get_video_mode(handle)
        except ValueError:
            continue
        if all(mode.size):
            monitors.append(Monitor(handle, glfw.get_monitor_pos(handle), mode.size, max(0, mode.refresh_rate)))
    return monitors


def holding(window: Any) -> Monitor | None:
    """The one that holds the window's centre, else the primary one."""
    (x, y), (width, height), monitors = glfw.get_window_pos(window), glfw.get_window_size(window), switched_on()
    for monitor in monitors:
        (left, top), (wide, high) = monitor.corner, monitor.size
        if left <= x + width / 2 < left + wide and top <= y + height / 2 < top + high:
            return monitor
    return monitors[0] if monitors else None


def place_for(window: Any, size: tuple[int, int], corner: tuple[int, int] | None) -> Place:
    """Clear of task bars and docks, frame included. It shrinks in proportion if it must. With no corner, centred."""
    monitor = holding(window)
    x, y, wide, high = glfw.get_monitor_workarea(monitor.handle) if monitor else (0, 0, 0, 0)
    left, top, right, bottom = glfw.get_window_frame_size(window)
    x, y, wide, high = x + left, y + top, wide - left - right, high - top - bottom
    if min(wide, high) < 1:
        x, y = corner or glfw.get_window_pos(window)
        return x, y, *size
    shrink = min(1, wide / size[0], high / size[1])
    width, height = (max(1, round(side * shrink)) for side in size)
    if corner is None:
        return x + (wide - width) // 2, y + (high - height) // 2, width, height
    return min(max(corner[0], x), x + wide - width), min(max(corner[1], y), y + high - height), width, height
