"""`director.widget()` in JupyterLab, in Chromium: `make browser`. CHROMIUM names the browser's program."""

import ast
import itertools
import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from playwright.sync_api import sync_playwright

PATIENCE = 120

_numbers = itertools.count()


def wait_for(condition, pause=time.sleep):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        pause(0.1)
    return result


class Lab:
    """A server on this machine alone, with none of the user's settings."""

    def __init__(self, folder):
        self.folder, self.log, self.token = folder, folder / "log", secrets.token_hex()
        places = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
        command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
        command += ["--expose-app-in-browser", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
        command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
        environment = os.environ | places | {"JUPYTER_TOKEN": self.token, "IPYTHONDIR": str(folder / "ipython")}
        with self.log.open("w") as log:
            self.server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)

    @property
    def url(self):
        facts = self.folder / "RUNTIME" / f"jpserver-{self.server.pid}.json"
        wait_for(lambda: "is running at" in self.log.read_text() and facts.exists())
        return json.loads(facts.read_text())["url"]

    def renderers(self):
        return [each for kernel in psutil.Process(self.server.pid).children() for each in kernel.children()]


class Notebook:
    """Its first cell is for the scene. The second runs whatever a test asks."""

    def __init__(self, page, lab):
        self.page, self.pictures, self.errors = page, 0, []
        self.canvas = page.locator(".jp-OutputArea canvas")
        page.set_default_timeout(PATIENCE * 1000)
        page.on("websocket", lambda socket: socket.on("framereceived", self._count))
        page.on("pageerror", lambda error: self.errors.append(error))
        name, cell = f"{next(_numbers)}.ipynb", {"cell_type": "code", "source": "", "metadata": {}, "outputs": []}
        cells = [cell | {"id": str(number), "execution_count": None} for number in range(2)]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
        (lab.folder / name).write_text(
            json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5})
        )
        page.goto(f"{lab.url}lab/tree/{name}?token={lab.token}&reset")
        self.wait_for_kernel()

    def _count(self, message):
        self.pictures += isinstance(message, bytes) and b'"content": {"number"' in message

    def wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus == 'connected' && {kernel}.status != 'unknown'")

    def with_panel(self, script, argument=None):
        return self.page.evaluate(
            f"async (argument) => {{ const panel = jupyterapp.shell.currentWidget; {script} }}", argument
        )

    def run(self, source, cell=0, wait=True):
        self.with_panel(
            f"""panel.content.activeCellIndex = {cell};
            panel.content.activeCell.model.sharedModel.setSource(argument);
            {"await" * wait} jupyterapp.commands.execute("notebook:run-cell");""",
            source,
        )

    def value(self, expression):
        """From the kernel, without a cell, so that the focus stays where it is."""
        answer = self.with_panel(
            """const request = { code: "", silent: true, user_expressions: { it: argument } };
            const reply = await panel.sessionContext.session.kernel.requestExecute(request).done;
            return reply.content.user_expressions.it;""",
            f"__import__('json').dumps({expression})",
        )
        assert answer["status"] == "ok", answer
        return json.loads(ast.literal_eval(answer["data"]["text/plain"]))

    def pause(self, seconds):
        self.page.wait_for_timeout(seconds * 1000)

    def until(self, condition):
        return wait_for(condition, self.pause)

    def pixel(self, x, y):
        read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, canvas.height - y, 1, 1).data]"
        return tuple(self.canvas.evaluate(read, [x, y]))

    def on_page(self, x, y):
        """Where a point of the scene's screen is."""
        box, (width, height) = self.canvas.bounding_box(), self.canvas.evaluate("it => [it.width, it.height]")
        return box["x"] + x * box["width"] / width, box["y"] + (height - y) * box["height"] / height


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"))
    yield lab
    lab.server.terminate()
    lab.server.wait(PATIENCE)


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "install chromium, or set CHROMIUM to the program of a browser that is built on it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def notebook(browser, lab):
    logged_before = len(lab.log.read_text())
    with browser.new_page(viewport={"width": 1280, "height": 1100}) as page:
        notebook = Notebook(page, lab)
        yield notebook
        notebook.with_panel("await panel.sessionContext.shutdown()")
    wait_for(lambda: not lab.renderers())
    assert "Traceback" not in lab.log.read_text()[logged_before:]
