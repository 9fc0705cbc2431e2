"""The GL back end with every pixel drawn, in a window, beside other GL programs.

An effect's cost is counted in full-screen quads: its frame is compared with the same scene without the effect, under
that many translucent pictures of the screen's size.
"""

from dataclasses import replace

from benchmarks.libraries import ARCADE
from benchmarks.plan import Mode, Row, Versus
from benchmarks.scenarios.arrays import Bounce
from benchmarks.scenarios.base import Scenario
from benchmarks.scenarios.games import Blurred, Effect, Faded, Layers
from benchmarks.scenarios.maps import MapPan
from benchmarks.scenarios.views import Pan
from benchmarks.workloads.terms import instancing, ours, peer, race


def _level_with_arcade(title: str, scenario: Scenario) -> Row:
    return Row(title, Mode.GL, ours(scenario), [Versus(peer(ARCADE, scenario), at_most=1)])


def _effect(title: str, scenario: Effect, quads: int) -> Row:
    plain = ours(replace(scenario, quads=quads), f"{quads} full-screen quad{'s' * (quads > 1)} instead")
    return Row(title, Mode.GL, ours(scenario), [Versus(plain, at_most=1)])


WORKLOADS = {
    "world": [race("pan over 200,000 sprites on 10x10 screens", Mode.GL, Pan(200_000), {ARCADE: 2.5})],
    "array": [Row("move 20,000 sprites with numpy", Mode.GL, ours(Bounce(20_000)), [instancing(Bounce(20_000), 1.15)])],
    "layers": [_level_with_arcade("scroll 4 layers of pixel art and 300 sprites, at 4x", Layers(300))],
    "tiles": [_level_with_arcade("pan over a screen of 32x32 tiles", MapPan(64))],
    "blur": [_effect("Blur(5) over the screen", Blurred(5), quads=4)],
    "faded": [_effect("50 small faded groups", Faded(50), quads=1)],
}
