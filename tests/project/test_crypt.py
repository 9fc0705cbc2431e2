"""examples/crypt.py, played from its title to its end with injected input."""

from tandem2d import Vec2
from tests.project.test_games import Player, load

WAYS = {"right": (1, 0), "left": (-1, 0), "down": (0, 1), "up": (0, -1)}
SECONDS_A_CELL = 16 / 80


def walk_beside(player, game, place):
    """By the shortest way through empty cells, a cell a step."""
    routes = {game.map.cell_at(game.hero.position): []}
    for cell in (waiting := list(routes)):
        if (game.map.cell_rect(cell).center - (0, 8)).distance_to(place) < 8 + 9 * (place in game.cold):
            break
        for key, way in WAYS.items():
            beside = cell[0] + way[0], cell[1] + way[1]
            if beside not in routes and not game.stage[beside]:
                routes[beside] = [*routes[cell], key]
                waiting.append(beside)
    game.visible = False  # which spares the renderer hundreds of frames
    for key in routes[cell]:
        player.play(SECONDS_A_CELL, key, dt=SECONDS_A_CELL)
    game.visible = True
    player.play(0.1, dt=0.1)


def brightness(director, place):
    x, y = map(int, director.scene.camera.world_to_screen(place))
    return director.screenshot()[::-1][y - 6 : y + 6, x - 6 : x + 6, :3].mean()


def test_the_crypt_is_played_through(open_director):
    director, crypt = open_director((1280, 720), skip_frames=True), load("crypt")
    player, inject = Player(director), director.input.inject
    director.scene = crypt.Title(director)
    player.play(0.1)
    inject("text", text="Ada [b]")
    player.tap("enter")
    game = director.scene
    player.play(1, dt=0.5)

    # A pillar hides the floor beyond it from the torch, and not that beside it.
    pillar = game.map.cell_rect((18, 10)).center
    assert brightness(director, pillar + Vec2(-20, 20)) > 1.5 * brightness(director, pillar + Vec2(-20, 0))

    walk_beside(player, game, game.keeper.position - (16, 0))
    player.tap("space")
    words, place = game.dialogue.words, game.hero.position
    player.play(0.4, "left", dt=0.2)
    assert 10 < words.revealed < 25 and words.plain_text.endswith("for you, Ada [b].")
    assert game.hero.position == place
    for _ in range(3):
        player.tap("space")
    assert words.plain_text.endswith("Left: 6.") and game.dialogue.parent
    player.tap("space")
    assert game.dialogue.parent is None

    for relic in list(game.relics):
        walk_beside(player, game, relic.position)
    player.tap("i")
    rows = game.items.children
    assert game.paused and sorted(row.text for row in rows) == sorted(name for name, _ in crypt.ITEMS)
    assert rows[0].size.y == 3 * 12 + 2 * 7  # the enlarged icon, and the padding
    for key in ["down"] * (len(rows) - 1) + ["enter"]:
        player.tap(key)
    assert game.items.scroll_y > 200 and game.note.text == dict(crypt.ITEMS)[rows[-1].text]
    player.tap("i")

    player.tap("escape")
    assert game.paused and game.bag.parent is None
    before = brightness(director, game.camera.screen_to_world((100, 300)))
    for key in "down", "right", "right", "right", "right":
        player.tap(key)
    assert game.lighting.ambient == (66, 70, 120)
    assert brightness(director, game.camera.screen_to_world((100, 300))) > before
    player.tap("escape")

    while game.cold:
        left = len(game.cold)
        walk_beside(player, game, min(game.cold, key=game.hero.position.distance_to))
        assert len(game.cold) < left
    player.play(4, dt=2)
    assert "Thank you, Ada [b]." in game.dialogue.words.plain_text and game.progress.value == 6
    assert game.lighting.ambient == (230, 210, 190)
    x, y = map(int, game.minimap.to_world(game.minimap.camera.world_to_screen(game.hero.position)))
    assert director.screenshot()[::-1][y, x, :3].tolist() == [255, 0, 0]
