"""A platformer on a Tiled map. Arrows run, space jumps, Escape pauses. Stomp the slimes and reach the flag."""

from pathlib import Path

from tandem2d import (
    Atlas,
    Blur,
    ColorMatrix,
    Director,
    Fade,
    Label,
    Node,
    Particles,
    Rect,
    Rectangle,
    Scene,
    Slide,
    Sprite,
    TileMap,
    Vec2,
    actions,
)

ART = Path(__file__).parent / "platformer_art"
SPRITES = Atlas.load(ART / "sprites.json", filter="nearest")
RUN, JUMP, GRAVITY = 120, 320, 900
GOLD, INK = (255, 216, 74), (42, 27, 61)


def text(words, size, position, **more):
    return Label(words, font_size=size, position=position, outline=size / 10, outline_color=INK, **more)


class Actor(Sprite):
    """Stands at its position, and moves as a box that solid tiles stop."""

    anchor = (0.5, 1 / 24)
    vx = vy = 0.0
    grounded, pose = False, None

    def __init__(self, level, pose, position):
        super().__init__(SPRITES[f"{pose}0"], position=position)
        self.level = level
        self.play(pose)

    @property
    def box(self):
        return Rect(self.x - 5, self.y, 10, 14)

    def play(self, pose):
        if pose != self.pose:
            if self.pose:
                self.animation.cancel()
            self.pose, self.animation = pose, self.run(SPRITES.animations[pose].forever())

    def move(self, dt):
        self.vy = max(self.vy - GRAVITY * dt, -400)
        moved = self.level.map.slide(self.box, (self.vx * dt, self.vy * dt))
        self.position += moved.offset
        self.grounded = moved.bottom is not None
        if moved.bottom or moved.top:
            self.vy = 0
        if self.vx:
            self.flip_x = self.vx < 0
        return moved


class Hero(Actor):
    since_ground = since_jump_key = 1.0

    def update(self, dt):
        keys = self.level.director.input
        self.vx += (RUN * (keys.held("right") - keys.held("left")) - self.vx) * 14 * dt
        # A jump still counts a moment before landing, or a moment after the edge.
        self.since_ground = 0 if self.grounded else self.since_ground + dt
        self.since_jump_key += dt
        if max(self.since_ground, self.since_jump_key) < 0.1:
            self.vy, self.since_ground, self.since_jump_key = JUMP, 1, 1
            self.level.puff(self.position, (255, 240, 220), 8)
        if self.vy > 0 and not keys.held("space"):
            self.vy -= GRAVITY * dt  # a tap is a hop
        moved = self.move(dt)
        if moved.left or moved.right:
            self.vx = 0
        self.x = min(max(self.x, 5), self.level.map.size.x - 5)
        on_foot = "run" if abs(self.vx) > 20 else "idle"
        self.play(on_foot if self.grounded else "jump" if self.vy > 0 else "fall")
        under = self.level.map.tile_at(self.position + Vec2(0, 7))
        if under and under.type in ("spikes", "water"):
            self.level.hurt()


class Slime(Actor):
    vx = -22

    def update(self, dt):
        moved, hero = self.move(dt), self.level.hero
        ahead = self.level.map.tile_at(self.position + Vec2(self.vx / 3, -1))
        if moved.left or moved.right or not (ahead and ahead.tile.solid):
            self.vx = -self.vx
        if self.box.overlaps(hero.box):
            if hero.vy < 0:
                hero.vy = 0.8 * JUMP
                self.level.puff(self.box.center, (240, 110, 190), 30)
                self.detach()
            else:
                self.level.hurt()


class Coin(Actor):
    def update(self, dt):
        if self.box.overlaps(self.level.hero.box):
            self.level.collect(self)


class Flag(Actor):
    scale = 2

    def update(self, dt):
        if abs(self.level.hero.x - self.x) < 8:
            self.level.end("You made it!")


class Level(Scene):
    def __init__(self, director):
        super().__init__()
        self.director, self.coins = director, 0
        self.map = self.add(TileMap.load(ART / "level.tmx", filter="nearest"))
        kinds = {"hero": (Hero, "idle"), "slime": (Slime, "slime"), "coin": (Coin, "coin"), "flag": (Flag, "flag")}
        self.actors = self.map.layers["actors"]
        for thing in self.actors.objects:
            kind, pose = kinds[thing.type]
            actor = self.actors.add(kind(self, pose, thing.position))
            if kind is Hero:
                self.hero, actor.z = actor, 1
        fireflies = {"rate": 40, "lifespan": (2, 4), "speed": (2, 9), "start_size": (2, 5), "prewarm": 4}
        self.add(Particles(position=(768, 90), spread=(768, 60), start_color=GOLD, blend="add", **fireflies))
        self.camera.zoom, self.camera.bounds = 3, self.map.world_bounds
        self.camera.follow(self.hero, smoothing=0.15, offset=(30, 30))

        hud = self.overlay
        self.hearts = [hud.add(Sprite(SPRITES["heart0"], scale=4, position=(x, 672))) for x in (50, 108, 166)]
        hud.add(Sprite(SPRITES["coin0"], scale=4, position=(1150, 672)))
        self.counter = hud.add(text("0", 40, (1212, 674), text_color=GOLD))
        self.menu = hud.add(PauseMenu(self))
        hud.on("key_down", lambda event: self.pause(not self.paused), key="escape")
        self.on("key_down", lambda event: setattr(self.hero, "since_jump_key", 0), key="space")
        self.schedule(self.update, 1 / 120, fixed=True)

    def update(self, dt):
        for actor in self.actors.children:
            actor.update(dt)

    def puff(self, position, color, count):
        flight = {"speed": (20, 90), "gravity": (0, -160), "lifespan": (0.3, 0.7)}
        self.add(Particles(burst=count, position=position, start_color=color, start_size=6, end_size=2, **flight))

    def collect(self, coin):
        coin.detach()
        self.puff(coin.box.center, GOLD, 20)
        self.coins += 1
        self.counter.text = str(self.coins)
        self.counter.run(actions.ScaleTo(1, duration=0.3, start=1.6, ease="out_back"))

    def hurt(self):
        self.puff(self.hero.box.center, (255, 140, 70), 50)
        self.camera.shake(14)
        self.hero.position, self.hero.vy = self.map.object("hero").position, 0
        self.hearts.pop().run(actions.ScaleTo(8, duration=0.4) | actions.FadeOut(0.4))
        if not self.hearts:
            self.end("Out of hearts")

    def pause(self, paused):
        self.paused = self.menu.visible = paused
        self.menu.paused = not paused
        self.material = [Blur(5), ColorMatrix.saturation(0.5)] if paused else None

    def end(self, verdict):
        self.director.replace_scene(Ending(self.director, verdict, self.coins), Fade(1, INK))


class PauseMenu(Node):
    def __init__(self, level):
        super().__init__(position=(640, 360), visible=False, paused=True)
        director = level.director
        self.choices = {
            "Resume": lambda: level.pause(False),
            "Restart": lambda: director.replace_scene(Level(director), Fade()),
            "Quit": director.stop,
        }
        self.add(Rectangle((420, 380), corner_radius=24, y=20, color=INK, opacity=200))
        self.add(text("Paused", 72, (0, 130)))
        self.lines = [self.add(text(name, 40, (0, 20 - 64 * row))) for row, name in enumerate(self.choices)]
        self.select(0)
        self.on("key_down", lambda event: self.select(self.row + (event.key == "down") - (event.key == "up")))
        self.on("key_down", lambda event: self.choices[self.lines[self.row].text](), key="enter")

    def select(self, row):
        self.row = row % len(self.lines)
        for line in self.lines:
            line.color = GOLD if line is self.lines[self.row] else (255, 255, 255)


class Ending(Scene):
    def __init__(self, director, verdict, coins):
        super().__init__()
        rain = {"angle": 270, "speed": (120, 260), "start_size": (50, 100), "lifespan": 6, "rate": coins}
        self.add(Particles(SPRITES["coin0"], position=(640, 760), spread=(640, 0), **rain))
        self.verdict = self.add(text(verdict, 80, (640, 420), text_color=GOLD))
        self.add(text(f"Coins: {coins}.  Enter plays again.", 32, (640, 310)))
        self.on("key_down", lambda event: director.replace_scene(Level(director), Slide(0.6)), key="enter")


if __name__ == "__main__":
    with Director((1280, 720), title="Platformer", background=INK) as director:
        director.scene = Level(director)
        director.run()
