"""Labels: sizes, an outline and a shadow, wrapping, other scripts, rich text, and a text that keeps changing."""

from tandem2d import Director, Label, Rectangle, StatsOverlay, actions

STORY = (
    "A label wraps where its language allows, and knows its size at once. "
    "So a panel can be cut to fit it before anything is drawn."
)
DIALOGUE = (
    "[b]Guard:[/b] Nobody passes [i]without[/i] the [color=gold][u]golden key[/u][/color]. [size=150%]Halt![/size]"
)
GREETINGS = [
    "Grüß dich!",
    "Καλημέρα!",
    "Привет!",
    "你好，世界！",
    "こんにちは",
    "안녕하세요",
    "مرحبا بالعالم",
    "שלום עולם",
]

with Director(size=(960, 540), title="Text", background=(32, 40, 72)) as director:
    scene = director.scene
    scene.add(Label("Hello, text", font_size=80, text_color=(255, 205, 70), outline=4, shadow=(4, -6), x=480, y=450))

    story = scene.add(Label(STORY, font_size=20, max_width=340, align="center", position=(280, 290)))
    width, height = story.size
    story.add(Rectangle((width + 48, height + 36), corner_radius=14, color=(58, 72, 124), z=-1))

    for row, greeting in enumerate(GREETINGS):
        scene.add(Label(greeting, font_size=26, color=(150 + 14 * row, 225 - 8 * row, 255), x=720, y=350 - 42 * row))

    dialogue = scene.add(Label(DIALOGUE, markup=True, font_size=20, revealed=0, position=(320, 186)))
    dialogue.run(actions.Tween("revealed", len(dialogue.plain_text), 2))

    score = scene.add(Label(font_size=32, anchor=(0, 0.5), position=(240, 110)))
    scene.overlay.add(StatsOverlay(position=(12, 12)))

    points = 0
    while director.running:
        points += 7
        score.text = f"Score: {points:,}"
        director.step()
