"""Split screen: two players collect coins in one world. One steers with W, A, S and D, the other with the arrows."""

import random

from tandem2d import Circle, Director, Label, Node, Parallax, Rectangle, Vec2, View

WORLD, HALF, SPEED = Vec2(2400, 1600), Vec2(478, 540), 420
random.seed(1)


def somewhere():
    return Vec2(random.uniform(0, WORLD.x), random.uniform(0, WORLD.y))


# The world is in no scene. It runs because its views do.
world = Node()
for factor, radius in ((0.2, 1.2), (0.5, 2.2)):
    stars = world.add(Parallax(factor))
    for _ in range(400):
        stars.add(Circle(radius, position=somewhere(), color=(150, 170, 220)))
coins = [world.add(Circle(10, position=somewhere(), color="gold")) for _ in range(120)]


class Player(Circle):
    def __init__(self, director, name, keys, side, color):
        super().__init__(20, position=WORLD / 2 + (side * 160 - 80, 0), color=color)
        self.input, self.keys, self.coins = director.input, keys, 0
        world.add(self)
        self.tag = world.add(Label(name, font_size=18))
        corner = side * (HALF.x + 4), 0
        self.view = director.scene.add(View(world, HALF, anchor=(0, 0), position=corner, background=(12, 16, 36)))
        self.view.camera.follow(self, smoothing=0.15)
        self.view.camera.bounds = (0, 0, *WORLD)
        self.score = self.view.add(Label("0", font_size=32, position=(HALF.x / 2, HALF.y - 36), color=color))
        self.view.add(Rectangle(HALF - (4, 4), position=HALF / 2, stroke=4, color=color))
        self.schedule(self.update)

    def update(self, dt):
        up, left, down, right = map(self.input.held, self.keys)
        x, y = self.position + Vec2(right - left, up - down) * SPEED * dt
        self.position = min(max(x, 0), WORLD.x), min(max(y, 0), WORLD.y)
        self.tag.position = self.position + Vec2(0, 38)
        for coin in coins:
            if coin.position.distance_to(self.position) < 30:
                coin.teleport(somewhere())
                self.coins += 1
                self.score.text = str(self.coins)
                self.view.camera.shake(5, 0.2)


with Director(size=(960, 540), title="Split screen") as director:
    Player(director, "Ada", "wasd", 0, "tomato")
    Player(director, "Ben", ("up", "left", "down", "right"), 1, "deepskyblue")
    director.run()
