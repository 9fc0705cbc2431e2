"""A dark crypt. Arrows walk, Space talks, I opens the bag, Escape pauses. Carry your torch to every brazier."""

import random
from pathlib import Path

from tandem2d import (
    Circle,
    Director,
    Fade,
    Label,
    Light,
    Lighting,
    Node,
    Particles,
    Rect,
    Scene,
    Sprite,
    Texture,
    TileMap,
    Vec2,
    View,
    actions,
    ui,
)

ART = Path(__file__).parent / "crypt_art"
HERO, KEEPER, FLAME, ICONS = (
    Texture.load(ART / f"{name}.png", filter="nearest").grid(16, 16) for name in ("hero", "keeper", "flame", "relics")
)
ITEMS = [
    ("Sexton's key", "Its door is long gone."),
    ("Tin crown", "Painted to look like gold."),
    ("Violet draught", "Best left corked."),
    ("Frost gem", "Cold, even by the fire."),
    ("Short sword", "It was once a long one."),
    ("Book of names", "Yours is not in it yet."),
    ("Chalice", "Dry for a hundred years."),
    ("Moss ring", "Still growing."),
    ("Candle stub", "In case the torch goes out."),
    ("Stale loaf", "You brought it from home."),
]
SPEED, LETTERS_A_SECOND = 80, 45
INK, GOLD, FIRE, NIGHT = (14, 11, 22), (255, 200, 96), (240, 172, 110), (110, 116, 200)
THEME = ui.Theme(font_size=20, background=(30, 24, 44, 240), text_color=(244, 234, 220), accent=(232, 140, 60), gap=12)
SMALL = THEME.replace(font_size=15)


class Flame(Sprite):
    def __init__(self, **attributes):
        super().__init__(FLAME[0], anchor=(0.5, 0.1), **attributes)
        self.run(actions.Animate(FLAME, fps=9).forever())
        sparks = {"rate": 7, "lifespan": (0.5, 1.2), "angle": (70, 110), "speed": (8, 20), "start_size": (1.5, 3)}
        self.add(Particles(y=5, start_color=GOLD, blend="add", **sparks))


class Firelight(Light):
    """It flickers in strength. A change of radius would cast its shadows anew."""

    def __init__(self, radius, color, **attributes):
        super().__init__(radius, color, **attributes)
        self.schedule(lambda dt: setattr(self, "opacity", random.uniform(232, 255)), 0.09)


class Hero(Sprite):
    def __init__(self, position):
        super().__init__(HERO[0], anchor=(0.5, 0), position=position)
        self.torch, self.stride = self.add(Flame(position=(4.5, 7))), 0.0
        self.add(Firelight(170, FIRE, y=3))  # inside the hero's box, and so never inside a wall

    def walk(self, level, direction, dt):
        step = level.slide(Rect(self.x - 4, self.y, 8, 6), direction.limited(1) * SPEED * dt, max_slope=0).offset
        self.position += step
        self.stride = self.stride + step.length / 7 if step.length else 0
        self.texture = HERO[int(self.stride) % len(HERO)]
        if direction.x:
            self.flip_x = direction.x < 0
            self.torch.x = -4.5 if self.flip_x else 4.5


class Crypt(Scene):
    """The map and all that stands in it, in the dark."""

    def __init__(self):
        super().__init__()
        self.map = self.add(TileMap.load(ART / "crypt.tmx", filter="nearest"))
        self.stage = self.map.layers["walls"]  # its children are sorted with its tiles
        self.lighting = self.add(Lighting(casters=[self.map]))
        self.set_brightness(0.4)
        self.cold = [thing.position for thing in self.map.objects if thing.type == "brazier"]
        self.keeper = self.stage.add(Node(position=self.map.object("keeper").position))
        ghost = self.keeper.add(Sprite(KEEPER[0], anchor=(0.5, 0), opacity=220))
        rise = actions.MoveBy((0, 3), duration=1.1, ease="in_out_sine")
        ghost.run((rise + rise.reversed()).forever() | actions.Animate(KEEPER, fps=3).forever())
        ghost.add(Light(40, (50, 130, 210), y=7, shadows=False))
        self.camera.zoom, self.camera.bounds = 3, self.map.world_bounds

    def set_brightness(self, share):
        self.lighting.ambient = [round(channel * share) for channel in NIGHT]

    def kindle(self, place):
        self.cold.remove(place)
        fire = self.stage.add(Node(position=place))
        fire.add(Flame(y=8))
        fire.add(Firelight(10, (215, 112, 66), y=7)).run(actions.Tween("radius", 100, duration=0.7, ease="out_cubic"))


class Title(Crypt):
    def __init__(self, director):
        super().__init__()
        self.director = director
        for place in self.cold[:]:
            self.kindle(place)
        self.camera.position = self.keeper.position + Vec2(-24, 0)
        wisp = self.add(Node(position=self.camera.position))
        wisp.add(Light(150, (70, 130, 220), x=56))
        wisp.run(actions.RotateBy(360, duration=14).forever())
        self.field = ui.TextField(placeholder="Your name", max_length=16, on_submit=lambda name: self.start())
        menu = ui.Panel(
            ui.Text("[b]The Cold Crypt[/b]", markup=True, font_size=44, text_color=GOLD),
            ui.Text("Who carries the torch?", align="center"),
            self.field,
            ui.Button("Descend", on_click=self.start),
            ui.Button("Quit", on_click=director.stop),
            padding=28,
            dock="center",
            modal=True,
            theme=THEME,
        )
        self.overlay.add(menu)

    def start(self):
        self.director.replace_scene(Game(self.director, self.field.text.strip() or "Stranger"), Fade(0.8, INK))


class Dialogue(ui.Panel):
    """Types out one line after another. Space finishes a line, or goes on to the next."""

    def __init__(self, *lines):
        self.words = ui.Text(markup=True, images={"flame": FLAME[0].region(4, 8, 8, 8)}, font_size=24, grow=1)
        row = ui.Row(Sprite(KEEPER[0], scale=6), self.words, gap=20)
        super().__init__(row, width=830, padding=16, dock="bottom", margin=24, modal=True, theme=THEME)
        self.say(*lines)
        self.on("key_down", self.go_on, key="space")

    def say(self, line, *later):
        self.words.text, self.words.revealed, self.later = line, 0, later
        length = len(self.words.plain_text)
        self.typing = self.words.run(actions.Tween("revealed", length, duration=length / LETTERS_A_SECOND))

    def go_on(self, event):
        if not self.typing.done:
            self.typing.cancel()
            self.words.revealed = None
        elif self.later:
            self.say(*self.later)
        else:
            self.detach()


class Game(Crypt):
    def __init__(self, director, name):
        super().__init__()
        self.director, self.player = director, f"[b][color=gold]{Label.escape(name)}[/color][/b]"
        self.hero = self.stage.add(Hero(self.map.object("hero").position))
        self.camera.follow(self.hero, smoothing=0.2, offset=(0, 8))
        self.relics = {}
        for thing in self.map.objects:
            if thing.type == "relic":
                relic = self.stage.add(Sprite(ICONS[int(thing.name)], anchor=(0.5, 0), position=thing.position))
                relic.add(Light(18, (150, 140, 110), y=8, shadows=False))
                self.relics[relic] = int(thing.name)
        self.add_minimap()
        self.add_menus()
        self.on("key_down", self.talk, key="space")
        self.on("key_down", lambda event: self.show(self.bag), key="i")
        self.on("key_down", lambda event: self.show(self.pause_menu), key="escape")
        self.schedule(self.update)

    def add_minimap(self):
        self.minimap = View(self.map.layers["floor"], self.map.size * 5 / 16, anchor=(0, 0), background=INK)
        self.minimap.camera.fit(self.map.world_bounds)
        to_minimap = self.minimap.camera.world_to_screen
        self.marks = {at: self.minimap.add(Circle(3.5, position=to_minimap(at), color="navy")) for at in self.cold}
        you = self.minimap.add(Circle(3.5, color="red"))
        you.schedule(lambda dt: setattr(you, "position", to_minimap(self.hero.position)), late=True)
        self.progress = ui.ProgressBar(0, maximum=len(self.cold), grow=1)
        corner = ui.Panel(self.minimap, ui.Row("Fires", self.progress), padding=10, gap=6, dock="top_right", margin=16)
        self.overlay.add(corner).theme = SMALL

    def add_menus(self):
        menu = {"modal": True, "on_cancel": self.resume, "theme": THEME, "dock": "center"}
        self.items = ui.ScrollView(height=250, gap=6)
        self.note = ui.Text("Choose a thing to look at it.", font_size=17, text_color=GOLD)
        self.bag = ui.Panel(ui.Text("Bag", font_size=32), self.items, self.note, width=380, padding=24, **menu)
        self.bag.on("key_down", lambda event: self.resume(), key="i")
        for number in (8, 9):
            self.stow(number)
        self.brightness = ui.Slider(0.4, step=0.05, grow=1, on_change=self.set_brightness)
        self.pause_menu = ui.Panel(
            ui.Text("Paused", font_size=32, align="center"),
            ui.Button("Resume", on_click=self.resume),
            ui.Row("Brightness", self.brightness),
            ui.Button("Leave", on_click=lambda: self.director.replace_scene(Title(self.director), Fade(0.8, INK))),
            width=400,
            padding=24,
            **menu,
        )
        hint = "Arrows: walk · Space: talk · I: bag · Esc: pause"
        self.overlay.add(ui.Panel(hint, padding=(12, 6), dock="top_left", margin=16, theme=SMALL))

    def show(self, menu):
        self.paused, self.menu = True, self.overlay.add(menu)

    def resume(self):
        self.paused = False
        self.menu.detach()

    def say(self, *lines):
        self.dialogue = self.overlay.add(Dialogue(*lines))

    def stow(self, number):
        name, note = ITEMS[number]
        row = self.items.add(ui.Button(name, icon=ICONS[number].region(2, 2, 12, 12), icon_scale=3, align="left"))
        row.on_click = lambda: setattr(self.note, "text", note)

    def update(self, dt):
        keys, hero = self.director.input, self.hero
        hero.walk(self.map, Vec2(keys.held("right") - keys.held("left"), keys.held("up") - keys.held("down")), dt)
        for relic in [relic for relic in self.relics if hero.position.distance_to(relic.position) < 12]:
            self.stow(self.relics.pop(relic))
            relic.run((actions.MoveBy((0, 20), duration=0.5) | actions.FadeOut(0.5)) + actions.Call(relic.detach))
        for place in [place for place in self.cold if hero.position.distance_to(place) < 20]:
            self.kindle(place)
            self.marks[place].color = "orange"
            self.progress.value += 1
            if not self.cold:
                self.lighting.run(actions.Tween("ambient", (230, 210, 190), duration=3))
                self.say(f"[i]Warm at last![/i] Thank you, {self.player}. Keep whatever you have found.")

    def talk(self, event):
        if self.hero.position.distance_to(self.keeper.position) > 48:
            return
        if self.cold:
            self.say(
                f"A living soul! I have waited [i]three hundred years[/i] in the dark for you, {self.player}.",
                f"Carry your torch to the [img=flame] [color=orange]braziers[/color]. Left: [b]{len(self.cold)}[/b].",
            )
        else:
            self.say(f"Stay as long as you like, {self.player}. [size=75%]Most do.[/size]")


if __name__ == "__main__":
    with Director((1280, 720), title="The Cold Crypt", background=INK) as director:
        director.scene = Title(director)
        director.run()
