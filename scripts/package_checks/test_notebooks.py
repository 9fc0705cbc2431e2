"""A Director in IPython and in a Jupyter kernel."""

import base64
import io
import os
import sys

import pytest
from jupyter_client.manager import start_new_kernel
from PIL import Image

OPEN = "from tandem2d import Director; director = Director((8, 4), headless=True, background=(1, 2, {}))"


def test_ipython_opens_one_director_after_another(workshop):
    lines = [OPEN, "director.step(); print('blue', director.screenshot()[0, 0, 2])", "director.close()"]
    typed = "\n".join(line.format(blue) for blue in (31, 47) for line in lines)
    said = workshop.run("ipython", "--simple-prompt", "--HistoryManager.enabled=False", input=typed + "\nexit\n")
    assert "blue 31" in said and "blue 47" in said and "Error" not in said


@pytest.fixture
def cell(workshop, tmp_path, monkeypatch):
    """Runs a cell. Returns the name of its error, or the colour of its picture. Printing interrupts it."""
    workshop.run("python", "-m", "ipykernel", "install", "--prefix", tmp_path, "--name", "workshop")
    monkeypatch.setenv("JUPYTER_PATH", os.fspath(tmp_path / "share" / "jupyter"))
    kernel, client = start_new_kernel(kernel_name="workshop", cwd=tmp_path)

    def run(source):
        shown = {}

        def watch(message):
            shown.update(message["content"].get("data", {}))
            if message["content"].get("name") == "stdout":
                kernel.interrupt_kernel()

        reply = client.execute_interactive(source, timeout=200, output_hook=watch, stop_on_error=False)["content"]
        if "image/png" in shown:
            return Image.open(io.BytesIO(base64.b64decode(shown["image/png"]))).getpixel((0, 0))[:3]
        return reply.get("ename")

    yield run
    client.stop_channels()
    kernel.shutdown_kernel()


def test_a_notebook_shows_one_director_after_another(cell):
    for blue in (3, 4):
        assert cell(OPEN.format(blue) + "; director") is None
        assert cell("director.step(); director") == (1, 2, blue)
        assert cell("director.close(); director") is None


def test_a_director_runs_on_the_kernels_event_loop_while_other_cells_run(cell):
    assert cell(OPEN.format(3) + "; import asyncio; task = asyncio.ensure_future(director.run_async())") is None
    assert cell("director.background = 9, 8, 7; await asyncio.sleep(0.2); director") == (9, 8, 7)
    assert cell("director.stop(); await task") is None


@pytest.mark.skipif(sys.platform == "win32", reason="Jupyter interrupts by other means there")
def test_an_interrupt_leaves_a_loop_of_steps_open_and_closes_run(cell):
    ask_for_interrupt = "director.call_soon(lambda: print(end='now', flush=True))\n"
    assert cell(OPEN.format(3)) is None
    assert cell(ask_for_interrupt + "while True: director.step()") == "KeyboardInterrupt"
    assert cell("director.step(); assert director.stats.restarts == 0; director") == (1, 2, 3)
    assert cell(ask_for_interrupt + "director.run()") == "KeyboardInterrupt"
    assert cell(OPEN.format(4) + "; director.step(); director") == (1, 2, 4)
