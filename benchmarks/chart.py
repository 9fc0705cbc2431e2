"""An SVG of tandem2d's lead over each peer, as bars on a logarithmic scale."""

import math
from html import escape
from typing import Any

WIDTH, LINE, TOP = 960, 18, 60
LEFT, RIGHT = 600, 900
AHEAD, BEHIND, GRID, FAINT = "#2a7ab9", "#d9730d", "#d8d8d8", "#666"


def draw_chart(rows: list[dict[str, Any]]) -> str:
    bars = [(row, verdict) for row in rows for verdict in row["verdicts"] if verdict["is_rival"] and verdict["lead"]]
    powers = [math.log10(verdict["lead"]) for _, verdict in bars]
    low, high = min([-0.3, *powers]), max([1.0, *powers])
    bottom = TOP + LINE * len(bars)

    def x_of(power: float) -> float:
        return LEFT + (RIGHT - LEFT) * (power - low) / (high - low)

    even = x_of(0)
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        _text(
            12, 24, "Real frames: how many times as fast as each peer tandem2d is", 'font-size="15" font-weight="bold"'
        ),
        _text(
            12,
            44,
            "Default settings, every pixel drawn. Below 1x, in orange, the peer is ahead.",
            f'fill="{FAINT}"',
        ),
    ]
    for power in range(math.ceil(low), math.floor(high) + 1):
        x = x_of(power)
        parts.append(f'<path d="M{x:.1f} {TOP}V{bottom}" stroke="{GRID if power else "black"}"/>')
        parts.append(_text(x, TOP - 6, f"{10**power:g}x", f'text-anchor="middle" fill="{FAINT}"'))
    for number, ((row, verdict), power) in enumerate(zip(bars, powers, strict=True)):
        y, x = TOP + LINE * number, x_of(power)
        if not number or bars[number - 1][0] is not row:
            parts.append(f'<path d="M12 {y}H{WIDTH - 12}" stroke="{GRID}" stroke-width="0.5"/>')
            parts.append(_text(12, y + 13, f"{row['title']} ({row['mode']})"))
        parts += [
            _text(LEFT - 8, y + 13, verdict["peer"], f'text-anchor="end" fill="{FAINT}"'),
            f'<rect x="{min(x, even):.1f}" y="{y + 3}" width="{abs(x - even):.1f}" height="{LINE - 6}" '
            f'fill="{AHEAD if power >= 0 else BEHIND}"/>',
            _text(max(x, even) + 5, y + 13, f"{float(format(verdict['lead'], '.3g')):g}x"),
        ]
    size = f'width="{WIDTH}" height="{bottom + 12}" viewBox="0 0 {WIDTH} {bottom + 12}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, *parts, "</svg>\n"])


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(words)}</text>'
