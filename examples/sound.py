"""Sound by pygame-ce's mixer: a xylophone that plays a tune, and any bar you click. Needs `pip install pygame-ce`."""

import os

import numpy as np
import pygame

from tandem2d import Director, Rectangle, actions

RATE = 44100
SEMITONES = [0, 2, 4, 7, 9, 12, 14, 16]  # a pentatonic scale
TUNE = [0, 2, 3, 5, 4, 3, 2, 3, 6, 7, 5]

try:
    pygame.mixer.init(RATE, -16, 1, allowedchanges=0)
except pygame.error as error:
    print(f"Playing silently: {error}")
    os.environ["SDL_AUDIODRIVER"] = "dummy"
    pygame.mixer.init(RATE, -16, 1, allowedchanges=0)
pygame.mixer.set_num_channels(32)


def chime(semitones):
    time = np.arange(RATE) / RATE
    phase = 2 * np.pi * 392 * 2 ** (semitones / 12) * time
    wave = np.sin(phase) * np.exp(-6 * time) + 0.3 * np.sin(4 * phase) * np.exp(-20 * time)
    return pygame.mixer.Sound(buffer=(wave * np.minimum(time * 400, 1) * 7000).astype(np.int16))


class Bar(Rectangle):
    wobble = actions.ScaleTo(1, duration=0.7, start=1.15, ease="out_elastic") | actions.FadeTo(150, 0.7, start=255)

    def __init__(self, index):
        color = (255 - 22 * index, 120 + 12 * index, 90 + 22 * index)
        super().__init__((80, 400 - 28 * index), corner_radius=16, position=(130 + 100 * index, 300), color=color)
        self.opacity, self.sound = 150, chime(SEMITONES[index])
        self.on("mouse_down", self.strike)

    def strike(self, event=None):
        self.sound.play()
        self.stop_actions()
        self.run(self.wobble)


def play_tune(bars):
    for note in TUNE:
        bars[note].strike()
        yield 0.25


with Director((960, 600), title="Sound", background=(22, 24, 38)) as director:
    bars = [director.scene.add(Bar(index)) for index in range(len(SEMITONES))]
    director.scene.run(play_tune(bars))
    director.run()
