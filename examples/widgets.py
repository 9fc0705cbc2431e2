"""A settings screen. Use the mouse, Tab and the arrows, or a gamepad."""

from tandem2d import Director, ui

with Director(title="Widgets", background=(18, 20, 27), fit="expand") as director:
    overlay = director.scene.overlay
    raised = ui.Theme(background=(58, 64, 84), gap=14)

    def ask_to_quit():
        question = ui.Panel(f"Leave now, {name.text or 'stranger'}?", modal=True, dock="center", theme=raised)
        question.add(ui.Row(ui.Button("Stay", on_click=question.detach), ui.Button("Leave", on_click=director.stop)))
        question.on_cancel = question.detach
        overlay.add(question)

    name = ui.TextField(placeholder="Your name", max_length=20)
    meter = ui.ProgressBar(0.6)
    form = ui.Grid(
        *("Name", name),
        *("Password", ui.TextField("swordfish", password=True)),
        *("Difficulty", ui.Dropdown(["Story", "Normal", "Hard"], value="Normal")),
        *("Volume", ui.Slider(0.6, on_change=lambda volume: setattr(meter, "value", volume))),
        *("Level", meter),
        gap=14,
    )
    fullscreen = ui.Checkbox("Fullscreen", on_change=lambda checked: setattr(director, "fullscreen", checked))
    buttons = ui.Row(ui.Button("Continue", enabled=False), ui.Spacer(), ui.Button("Quit", on_click=ask_to_quit))
    title = ui.Text("Settings", font_size=26)
    overlay.add(
        ui.Panel(title, form, fullscreen, ui.Checkbox("Subtitles", checked=True), buttons, gap=14, dock="center")
    )

    saves = ui.ScrollView(*(ui.Button(f"Saved game {number}", align="left") for number in range(1, 101)), grow=1)
    overlay.add(ui.Panel("Load", saves, dock="right", margin=20, grow=1, width=240))
    name.focus()
    director.run()
