"""What a user does with a live view, done with a real pointer and real keys."""

import time
from pathlib import Path

import psutil
import pytest

MARKUP = "<img src=x onerror='window.ran = 1'>"
ORANGE, BLUE = (255, 160, 40, 255), (20, 30, 60, 255)
SCENE = f"""from tandem2d import *
director = Director((640, 360), headless=True, background={BLUE}, title={MARKUP!r})
ball = director.scene.add(Circle(40, position=(320, 180), color={ORANGE}))
director.scene.add(Label({MARKUP!r}, font_size=20, position=(320, 330)))
director.scene.camera.pan_and_zoom()
heard = []
for kind in "key_down", "text", "click":
    director.input.on(kind, lambda it: heard.append([it.type, it.key or it.text, *sorted(it.modifiers)]))
"""
SHOW = "director.widget()"
SWARM = """import numpy as np
rng = np.random.default_rng(0)
dots = director.scene.add(CircleBatch(2000, radius=4))
dots.positions, dots.colors = rng.random((2000, 2)) * (640, 360), rng.integers(80, 256, (2000, 4))
speeds = rng.normal(0, 60, (2000, 2))
def move(dt):
    dots.positions = (dots.positions + speeds * dt) % (640, 360)
dots.schedule(move)
"""
FORM = """from tandem2d import ui
done, add = [], director.scene.overlay.add
add(ui.Button("Press", position=(100, 60), on_click=lambda: done.append("pressed")))
slider = add(ui.Slider(0.5, position=(300, 60), width=160))
add(ui.TextField(position=(520, 60), width=160, on_submit=done.append))
"""


def show(notebook, source=SCENE):
    notebook.run(source + SHOW)
    notebook.until(lambda: notebook.pixel(2, 2)[3])


def test_the_pointer_wheel_and_keys_reach_the_scene_and_a_still_one_sends_nothing(notebook):
    page, mouse = notebook.page, notebook.page.mouse
    show(notebook)
    assert (notebook.pixel(320, 180), notebook.pixel(420, 230)) == (ORANGE, BLUE)

    mouse.move(*notebook.on_page(320, 180))
    mouse.down()
    mouse.move(*notebook.on_page(420, 230), steps=5)
    mouse.up()
    notebook.until(lambda: (notebook.pixel(320, 180), notebook.pixel(420, 230)) == (BLUE, ORANGE))
    mouse.wheel(0, -300)
    notebook.until(lambda: notebook.pixel(475, 230) == ORANGE)
    assert notebook.value("director.scene.camera.zoom") == pytest.approx(1.15**3)

    page.keyboard.press("Shift+A")
    page.keyboard.type("dd")  # which would otherwise delete the cell
    page.keyboard.press("Shift+Enter")  # or run it
    page.keyboard.press("Control+ArrowLeft")
    page.keyboard.insert_text("é語")
    mouse.click(*notebook.on_page(10, 10), button="right")
    notebook.until(lambda: notebook.value("heard[-1][0]") == "click")
    assert notebook.value("heard") == [
        *(["key_down", "left_shift", "shift"], ["key_down", "a", "shift"], ["text", "A", "shift"]),
        *[["key_down", "d"], ["text", "d"]] * 2,
        *(["key_down", "left_shift", "shift"], ["key_down", "enter", "shift"]),
        *(["key_down", "left_control", "control"], ["key_down", "left", "control"]),
        *(["text", "é語"], ["click", "mouse_right"]),
    ]
    assert page.locator(".jp-CodeCell").count() == 2 and not page.locator(".lm-Menu").count()

    page.keyboard.down("w")
    notebook.until(lambda: notebook.value("director.input.held('w')"))
    page.locator(".cm-content").last.click()
    notebook.until(lambda: not notebook.value("director.input.held('w')"))

    pictures, steps = notebook.pictures, notebook.value("director.stats.frames_sent")
    notebook.until(lambda: notebook.value("director.stats.frames_sent") > steps + 60)
    assert notebook.pictures == pictures > 0

    notebook.run(f"def fail(): raise ValueError({MARKUP!r})\ndirector.call_soon(fail)", cell=1)
    page.locator(".jp-OutputArea pre", has_text=f"ValueError: {MARKUP}").wait_for()
    assert notebook.canvas.get_attribute("aria-label") == MARKUP
    assert not page.locator(".jp-OutputArea img").count() and not page.evaluate("window.ran")
    assert notebook.errors == []


def test_buttons_sliders_and_text_fields_work(notebook):
    page, mouse = notebook.page, notebook.page.mouse
    show(notebook, SCENE + FORM)
    mouse.click(*notebook.on_page(100, 60))
    mouse.move(*notebook.on_page(300, 60))
    mouse.down()
    mouse.move(*notebook.on_page(700, 20), steps=3)  # past the picture's edge
    mouse.up()
    mouse.click(*notebook.on_page(520, 60))
    page.keyboard.type("Hi ywou")
    for key in "ArrowLeft", "ArrowLeft", "Backspace", "Control+A", "Control+C", "End":
        page.keyboard.press(key)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    notebook.until(lambda: page.evaluate("navigator.clipboard.readText()") == "Hi you")
    page.keyboard.press("Control+V")
    page.keyboard.press("Enter")
    notebook.until(lambda: notebook.value("len(done)") == 2)
    assert notebook.value("[*done, slider.value]") == ["pressed", "Hi youHi you", 1]
    assert notebook.value("list(director.scene.camera.position)") == [320, 180]


def test_a_slow_browser_drops_frames(notebook):
    show(notebook, SCENE + SWARM)
    notebook.page.evaluate("""() => {
        const decode = createImageBitmap;
        window.createImageBitmap = (file) => new Promise((done) => (window.resume = () => {
            window.createImageBitmap = decode;
            done(decode(file));
        }));
    }""")
    notebook.page.wait_for_function("!!window.resume")
    steps, pictures = notebook.value("director.stats.frames_sent"), notebook.pictures
    notebook.until(lambda: notebook.value("director.stats.frames_sent") > steps + 60)
    assert notebook.pictures == pictures
    notebook.page.evaluate("resume()")
    notebook.until(lambda: notebook.pictures > pictures + 2)


def test_a_loop_that_awaits_in_a_cell_is_shown_and_gets_input(notebook):
    show(notebook)
    loop = "director.background = 'white'\nwhile not director.input.pressed('q'): await director.step_async()"
    notebook.run(loop, cell=1, wait=False)
    notebook.until(lambda: notebook.pixel(2, 2) == (255,) * 4)
    notebook.canvas.click()
    notebook.page.keyboard.press("q")
    assert notebook.value("heard[1]") == ["key_down", "q"]  # which is answered only once the loop has ended


def test_nothing_is_left_behind(notebook, lab):
    counts = "[len(__import__('logic_proc').store.process.process.directors), len(Widget.widgets)]"
    source = "import warnings; warnings.simplefilter('ignore'); from ipywidgets import Widget\n" + SCENE
    for _ in range(3):
        show(notebook, source)
    notebook.until(lambda: notebook.value(counts) == [1, 2])  # a widget and its layout
    assert (len(lab.renderers()), notebook.canvas.count()) == (1, 1)

    notebook.with_panel("await panel.context.save()")
    notebook.page.reload()
    notebook.wait_for_kernel()
    notebook.until(lambda: notebook.pixel(320, 180) == ORANGE)

    notebook.run("director.close()", cell=1)
    notebook.until(lambda: notebook.value(counts) == [0, 0] and not notebook.canvas.count())
    assert lab.renderers() == []

    show(notebook, source + SWARM)
    (renderer,) = lab.renderers()
    segments = {each.path.removesuffix(" (deleted)") for each in renderer.memory_maps() if "/dev/shm/" in each.path}
    notebook.with_panel("await panel.sessionContext.restartKernel()")
    notebook.until(lambda: not renderer.is_running() or renderer.status() == psutil.STATUS_ZOMBIE)
    assert segments and not any(Path(each).exists() for each in segments)
    show(notebook)
    assert notebook.errors == []


def test_the_frame_rate_is_reported(notebook, tmp_path):
    show(notebook, SCENE + SWARM)
    notebook.pause(1)
    notebook.canvas.evaluate("""(canvas) => {
        const context = canvas.getContext("2d"), draw = context.drawImage;
        window.painted = 0;
        context.drawImage = (...given) => (draw.apply(context, given), painted++);
    }""")
    steps, painted, start = notebook.value("director.stats.frames_sent"), notebook.page.evaluate("painted"), time.time()
    notebook.pause(5)
    painted, seconds = notebook.page.evaluate("painted") - painted, time.time() - start
    steps = notebook.value("director.stats.frames_sent") - steps
    notebook.page.screenshot(path=tmp_path / "notebook.png")
    print(f"\n640x360: {painted / seconds:.0f} pictures and {steps / seconds:.0f} steps a second; see {tmp_path}")
    assert painted
