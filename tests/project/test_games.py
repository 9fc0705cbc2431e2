"""The large examples, played with scripted input."""

import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from tandem2d import Particles, Vec2

EXAMPLES = Path(__file__).parents[2] / "examples"


def load(name):
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py")))


class Player:
    def __init__(self, director):
        self.director, self.down = director, set()

    def hold(self, *keys):
        for kind, changed in ("key_up", self.down - {*keys}), ("key_down", {*keys} - self.down):
            for key in sorted(changed):
                self.director.input.inject(kind, key=key)
        self.down = {*keys}

    def play(self, seconds, *keys, dt=1 / 30):
        self.hold(*keys)
        for _ in range(round(seconds / dt)):
            self.director.step(dt)

    def until(self, condition, *keys, dt=1 / 30, patience=10):
        for _ in range(round(patience / dt)):
            if condition():
                return
            self.play(dt, *keys, dt=dt)
        pytest.fail(f"it did not happen in {patience} s of holding {keys}")

    def tap(self, key):
        self.hold(key)
        self.play(1 / 30)


@pytest.fixture
def player(open_director):
    # The rules do not depend on the screen, and a small one is quick to draw.
    return Player(open_director((160, 90), skip_frames=True))


@pytest.fixture
def level(player):
    player.director.scene = load("platformer").Level(player.director)
    player.play(0.1)
    return player.director.scene


@pytest.mark.parametrize("folder", ["platformer_art", "crypt_art"])
def test_the_art_is_what_its_script_draws(tmp_path, folder):
    runpy.run_path(shutil.copy(EXAMPLES / folder / "draw.py", tmp_path), run_name="__main__")
    kept = [path for path in (EXAMPLES / folder).iterdir() if path.is_file()]
    assert {path.name for path in kept} == {path.name for path in tmp_path.iterdir()}
    for path in kept:
        if path.suffix == ".png":  # Pillow's curves differ by a pixel between versions
            with Image.open(path) as old, Image.open(tmp_path / path.name) as new:
                assert (np.array(old) != np.array(new)).mean() < 0.05, path.name
        else:
            assert path.read_text("utf-8") == (tmp_path / path.name).read_text("utf-8")


def test_the_hero_runs_into_a_wall_and_jumps_higher_for_a_longer_press(player, level):
    hero, floor, shown = level.hero, level.map.object("hero").position.y, set()
    assert (hero.y, hero.pose) == (pytest.approx(floor), "idle")
    for _ in range(8):
        player.play(1 / 30, "left")
        shown.add(hero.texture)
    assert hero.pose == "run" and hero.flip_x and len(shown) >= 3
    player.play(1, "right")
    assert hero.box.right == pytest.approx(level.map.cell_rect((6, 12)).left)
    player.play(0.2, "left")
    heights = []
    for keys in (["space"], []):
        player.play(1 / 30, "space")
        player.until(lambda: hero.pose == "fall", *keys)
        heights.append(hero.y - floor)
        player.until(lambda: hero.grounded)
    assert heights == pytest.approx([320**2 / 1800, 320**2 / 3600], abs=6)


def test_the_level_can_be_won_and_played_again(player, level):
    director, hero, sky = player.director, level.hero, level.map.layers["sky"]
    for _ in range(600):
        if director.scene is not level:
            break
        slimes = (actor for actor in level.actors.children if actor.pose == "slime")
        threat = any(0 < slime.x - hero.x < 30 and abs(slime.y - hero.y) < 20 for slime in slimes)
        ahead = level.map.tile_at(hero.position + Vec2(14, 4))
        obstacle = ahead and (ahead.tile.solid or ahead.type == "spikes")
        edge = not level.map.solid_tiles((hero.x + 2, hero.y - 40, 1, 40))
        jump = (threat or obstacle or edge) and "space" not in player.down if hero.grounded else hero.vy > 0
        player.play(1 / 30, "right", *["space"] * bool(jump))
    assert director.scene.verdict.text == "You made it!"
    assert level.coins > 3 and level.counter.text == str(level.coins)
    assert level.camera.x == pytest.approx(hero.x, abs=30) and hero.x > 1400
    assert sky.x - level.camera.x == pytest.approx(-224, abs=8)  # the sky has come along
    player.tap("enter")
    assert type(director.scene) is type(level) and director.scene.coins == 0


def test_a_slime_dies_from_above_and_hurts_from_the_side(player, level):
    hero = level.hero
    first, second, *_ = (actor for actor in level.actors.children if actor.pose == "slime")
    hero.position = first.position + Vec2(0, 20)
    player.until(lambda: first.parent is None)
    assert hero.vy > 0 and len(level.hearts) == 3
    player.play(1 / 30)
    assert any(isinstance(child, Particles) and child.count == 30 for child in level.children)
    hero.position, hero.vy = second.position + Vec2(-20, 0), 0
    player.until(lambda: len(level.hearts) == 2, "right", patience=0.6)
    assert second.parent and hero.x == pytest.approx(level.map.object("hero").position.x, abs=5)
    for cell, hearts in ((19, 12), 1), ((44, 11), 0):  # over water, and over spikes
        hero.position = level.map.cell_rect(cell).center
        player.until(lambda hearts=hearts: len(level.hearts) == hearts, patience=0.6)
    assert player.director.scene.verdict.text == "Out of hearts"


def test_the_pause_menu_stops_the_world_and_resumes_restarts_or_quits(player, level):
    director = player.director
    player.play(0.2, "space", "right")
    player.tap("escape")
    state = level.hero.position, level.camera.position
    player.play(0.5, "left")
    assert level.menu.visible and (level.hero.position, level.camera.position) == state
    player.tap("enter")
    assert not level.menu.visible and level.hero.position != state[0]
    for key in "escape", "down", "enter":
        player.tap(key)
    assert director.scene is not level and not director.scene.paused and director.running
    for key in "escape", "up", "enter":
        player.tap(key)
    assert not director.running


@pytest.fixture
def battle(player):
    player.director.scene = load("bullet_hell").Battle(player.director)
    return player.director.scene


def test_five_thousand_bullets_live_at_once_and_leave_at_the_edge(player, battle):
    battle.ship.shielded = True
    player.play(12, dt=0.25)
    for _ in range(5):
        player.play(0.25, dt=0.25)
        bullets = battle.bullets.children
        assert 5000 <= len(bullets) < 6000
    assert {type(bullet).__name__ for bullet in bullets} == {"Bullet", "Ember", "Needle", "Curler"}
    assert all(abs(bullet.x) <= 660 and abs(bullet.y) <= 380 and bullet.blend == "add" for bullet in bullets)
    assert battle.status.text.startswith(f"{len(bullets):,} bullets")
    assert battle.score > 0  # from grazing


def test_shots_flash_the_boss_score_and_win(player, battle):
    boss = battle.boss
    player.play(0.5, "left")
    assert battle.ship.position == pytest.approx((-130, -290))
    boss.health = 3
    player.until(lambda: boss.health == 2, "space", dt=0.02)
    assert boss.material is not None and battle.points.text == "0000100"
    player.until(lambda: boss.material is None, "space", dt=0.02)
    player.until(lambda: boss.parent is None, "space", dt=0.02)
    assert (battle.verdict.text, battle.score, battle.bar.scale_x) == ("Victory", 300, 0)
    player.tap("enter")
    assert player.director.scene.boss.health == 400


def test_a_hit_costs_a_ship_and_shields_it_for_a_while(player, battle):
    ship = battle.ship
    player.until(lambda: ship.lives == 2, "up")
    assert ship.shielded and ship.material is not None
    assert min((bullet.position - ship.position).length for bullet in battle.bullets.children) > 100
    ship.position, ship.lives = (0, -2), 1
    player.play(1.5, dt=0.1)
    assert ship.lives == 1
    player.until(lambda: ship.parent is None)
    assert battle.verdict.text == "Game over"


def test_the_flock_is_coloured_by_speed_and_can_be_panned_zoomed_and_inspected(open_director):
    director = open_director((320, 180), skip_frames=True)
    simulation, inject = load("simulation").Simulation(director), director.input.inject
    flock, view, camera = simulation.flock, simulation.view, director.scene.camera
    camera.position = 640, 360
    inject("mouse_move", position=(160, 90))
    inject("wheel", delta=(0, 5))
    for kind, x in ("mouse_down", 160), ("mouse_move", 100), ("mouse_up", 100):
        inject(kind, position=(x, 90))
    simulation.play_frame()
    assert camera.zoom > 1.2 and camera.position == pytest.approx((640 + 60 / camera.zoom, 360))
    assert view.agents.count == 200_000 and view.chosen is None

    by_speed = np.argsort(abs(flock.velocities))
    slow, fast = view.agents.colors[by_speed[[0, -1]]]
    assert slow[2] > slow[0] and fast[0] > fast[2]
    assert view.agents.scales[by_speed[-1], 0] > 5 * view.agents.scales[by_speed[0], 0]

    for kind in "mouse_down", "mouse_up":
        inject(kind, position=(200, 120))
    inject("key_down", key="space")
    simulation.play_frame()
    assert view.chosen == abs(flock.places - complex(*camera.screen_to_world((200, 120)))).argmin()
    simulation.play_frame()
    assert flock.time == pytest.approx(32 / 60)
    assert f"No. {view.chosen:,} " in view.readout.text
    assert view.ring.position == tuple(view.agents.positions[view.chosen])


def test_v_records_the_frames_that_were_shown(open_director, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    player, shown = Player(open_director((640, 360))), []
    simulation = load("simulation").Simulation(player.director, count=20_000)
    for keys in ["v"], [], [], ["v"]:
        player.hold(*keys)
        simulation.play_frame()
        shown.append(player.director.screenshot()[..., :3].mean(axis=2).ravel())
    about, *frames = imageio_ffmpeg.read_frames("flock.mp4")
    assert (about["size"], about["fps"]) == ((640, 360), 60)
    recorded = [np.frombuffer(frame, np.uint8).reshape(-1, 3).mean(axis=1) for frame in frames]
    assert [np.argmin([abs(frame - each).mean() for each in shown]) for frame in recorded] == [0, 1, 2]
