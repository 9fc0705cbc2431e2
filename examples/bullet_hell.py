"""A bullet hell of 5,000 Sprites. Arrows fly, shift slows, space fires. Only the ship's core can be hit."""

import itertools
import math

import numpy as np

from tandem2d import (
    Circle,
    ColorMatrix,
    Director,
    Fade,
    Label,
    Node,
    Particles,
    Rectangle,
    Scene,
    Sprite,
    Texture,
    Vec2,
    actions,
    nodes_within,
)

PINK, BLUE, GOLD, VIOLET, MINT = (255, 60, 150), (40, 160, 255), (255, 160, 40), (140, 80, 255), (70, 255, 190)
WHITE_OUT = ColorMatrix.fill((255, 255, 255))


def paint(size, shade):
    """A texture from `shade(x, y)`, which gives red, green, blue and alpha for points from -1 to 1."""
    y, x = np.mgrid[-1 : 1 : size[1] * 1j, -1 : 1 : size[0] * 1j]
    return Texture.from_array(np.dstack(shade(x, y)).clip(0, 255))


def glow(color, size, core=0.2):
    def shade(x, y):
        reach = np.hypot(x, y)
        heat = 255 * np.exp(-((reach / core) ** 4))
        return *(channel + heat for channel in color), heat + 330 * (1 - reach).clip(0) ** 2.2

    return paint(size, shade)


def star(x, y):
    depth = 0.72 + 0.26 * np.cos(6 * np.arctan2(y, x)) - np.hypot(x, y)
    rim = np.exp(-14 * depth.clip(0)) + 0.5 * np.cos(24 * depth) ** 8
    return 40 + 215 * rim, 10 + 110 * rim, 70 + 170 * rim, 12000 * depth


def dart(x, y):
    depth = np.minimum(0.42 * (0.95 - x) - abs(y), x + 0.45 + 0.6 * abs(y))
    rim = np.exp(-9 * depth.clip(0))
    return 20 + 200 * rim, 190 + 65 * rim, 140 + 100 * rim, 5000 * depth


class Bullet(Sprite):
    texture, blend = glow(PINK, (20, 20)), "add"

    def __init__(self, position, heading, speed):
        super().__init__(position=position, rotation=heading)
        self.vx, self.vy = Vec2(speed, 0).rotated(heading)

    def update(self, dt):
        self.x += self.vx * dt
        self.y += self.vy * dt
        if abs(self.x) > 660 or abs(self.y) > 380:
            self.detach()


class Needle(Bullet):
    texture = glow(BLUE, (32, 12))


class Ember(Bullet):
    texture = glow(GOLD, (18, 18))


class Curler(Bullet):
    """Turns as it flies, less and less."""

    texture = glow(VIOLET, (26, 16))

    def __init__(self, position, heading, speed, turn):
        super().__init__(position, heading, speed)
        self.speed, self.turn = speed, turn

    def update(self, dt):
        self.turn -= 0.5 * self.turn * dt
        self.rotation += self.turn * dt
        self.vx, self.vy = Vec2(self.speed, 0).rotated(self.rotation)
        super().update(dt)


class Shot(Bullet):
    texture = glow(MINT, (64, 22), core=0.3)


class Fighter(Sprite):
    def flash(self, seconds):
        self.material = WHITE_OUT
        yield seconds
        self.material = None


class Boss(Fighter):
    texture, health = paint((120, 120), star), 400

    def patterns(self, fire):
        """Each is a generator that yields the seconds to wait. They all run at once."""
        return self.blossoms(fire), self.spirals(fire), self.pinwheels(fire)

    def blossoms(self, fire):
        for wave in itertools.count():
            for heading in np.arange(0, 360, 0.75).tolist():
                petal = abs(math.sin(math.radians(3 * heading)))
                if petal > 0.25:  # the way through is between the petals
                    fire((Bullet, Ember)[wave % 2](self.position, heading + 30 * wave, 58 + 26 * petal))
            yield 1.0

    def spirals(self, fire):
        for tick in itertools.count():
            if tick % 16 < 12:
                for arm in range(0, 360, 30):
                    fire(Needle(self.position, arm + 1.1 * tick, 105))
            yield 0.04

    def pinwheels(self, fire):
        for turn in itertools.cycle((40, -40)):
            for speed in range(100, 70, -3):
                for arm in range(0, 360, 15):
                    fire(Curler(self.position, arm, speed, turn))
                yield 0.03
            yield 0.9


class Ship(Fighter):
    texture, lives, shielded = paint((44, 44), dart), 3, False

    def recover(self):
        self.shielded = True
        yield from self.flash(0.15)
        yield (actions.FadeTo(60, 0.1) + actions.FadeTo(255, 0.1)).repeat(8)
        self.shielded = False


class Battle(Scene):
    def __init__(self, director):
        super().__init__()
        self.director, self.score, self.camera.position = director, 0, (0, 0)
        self.add(Sprite(glow((70, 30, 150), (64, 64), core=0.001), scale=22, opacity=130))
        self.bullets, self.shots = self.add(Node()), self.add(Node())
        self.boss, self.ship = self.add(Boss()), self.add(Ship(position=(0, -290)))
        self.boss.add(Sprite(glow(PINK, (90, 90)), blend="add"))
        self.boss.run(actions.RotateBy(360, duration=9).forever())
        self.ship.add(Circle(3.5, color=(10, 20, 30)))
        self.ship.add(Sprite(glow(MINT, (110, 110)), z=-1, opacity=170, blend="add"))
        for pattern in self.boss.patterns(self.bullets.add):
            self.boss.run(pattern)
        self.overlay.add(Rectangle((1280, 52), anchor=(0, 1), y=720, color=(6, 4, 18, 215)))
        self.bar = self.overlay.add(Rectangle((500, 8), corner_radius=4, position=(640, 694), color=PINK))
        self.points = self.overlay.add(Label(font_size=26, anchor=(0, 0.5), position=(20, 695), color=MINT))
        self.status = self.overlay.add(Label(font_size=20, anchor=(1, 0.5), position=(1260, 695)))
        self.schedule(self.shoot, 0.09)
        self.fighting = self.schedule(self.fight)
        self.schedule(self.update)

    def shoot(self, dt):
        if self.director.input.held("space") and not self.fighting.done:
            self.shots.add(Shot(self.ship.position, self.ship.rotation, 900))

    def fight(self, dt):
        held, ship, boss = self.director.input.held, self.ship, self.boss
        way = Vec2(held("right") - held("left"), held("up") - held("down")).normalized()
        ship.position = np.clip(ship.position + way * (110 if held("shift") else 260) * dt, (-625, -345), (625, 295))
        ship.rotation = (boss.position - ship.position).rotation
        for shot in nodes_within(self.shots, boss.position, 40):
            shot.detach()
            self.sparks(shot.position, MINT, 14)
            boss.run(boss.flash(0.03))
            boss.health -= 1
            self.score += 100
        grazing = nodes_within(self.bullets, ship.position, 12)
        self.score += len(grazing)
        if not ship.shielded and any((bullet.position - ship.position).length < 5 for bullet in grazing):
            ship.lives -= 1
            ship.run(ship.recover())
            self.camera.shake(16)
            self.sparks(ship.position, GOLD, 200)
            for bullet in nodes_within(self.bullets, ship.position, 130):
                bullet.detach()
        if boss.health <= 0 or ship.lives == 0:
            self.end(*((boss, "Victory") if ship.lives else (ship, "Game over")))

    def update(self, dt):
        for bullet in self.bullets.children + self.shots.children:
            bullet.update(dt)
        self.bar.scale_x = max(self.boss.health, 0) / Boss.health
        self.points.text = f"{self.score:07}"
        self.status.text = f"{len(self.bullets.children):,} bullets     {self.ship.lives} ships"

    def sparks(self, position, color, count):
        flight = {"speed": (40, 160 + count / 4), "lifespan": (0.2, 0.5 + count / 1000)}
        self.add(Particles(burst=count, position=position, start_color=color, end_size=2, blend="add", **flight))

    def end(self, loser, verdict):
        self.fighting.cancel()
        self.sparks(loser.position, PINK, 2000)
        loser.detach()
        self.verdict = self.overlay.add(Label(verdict, font_size=96, outline=6, position=(640, 380)))
        self.verdict.add(Label("Enter plays again", font_size=28, outline=3, y=-90))
        self.on("key_down", lambda event: self.director.replace_scene(Battle(self.director), Fade()), key="enter")


if __name__ == "__main__":
    with Director((1280, 720), title="Bullet hell", background=(6, 4, 18)) as director:
        director.scene = Battle(director)
        director.run()
