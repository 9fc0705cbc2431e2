"""Dissolve: one sprite, two textures. A material burns the picture away wherever the second one is dark."""

import math

import numpy as np

from tandem2d import Director, Material, Sprite, Texture

DISSOLVE = """
uniform float amount;

vec4 effect(vec2 uv) {
    vec4 color = sample_texture(picture, uv);
    float left = sample_texture(noise, uv).r - amount;
    vec4 ember = vec4(1.0, 0.35 + 12.0 * left, 0.1, 1.0) * color.a;
    return mix(ember, color, smoothstep(0.03, 0.06, left)) * smoothstep(0.0, 0.005, left);
}
"""

y, x = np.mgrid[-1:1:440j, -1:1:440j]
radius, bands = np.hypot(x, y), np.sin(14 * y + 2 * np.sin(4 * x))
light = np.clip(1.1 - 0.55 * np.hypot(x + 0.4, y + 0.4), 0, 1)
planet = np.dstack([(80 + 30 * bands) * light, (180 + 40 * bands) * light, 250 * light, (1 - radius) * 220 * 255])

# Random waves, mostly long ones, add up to clouds.
frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(256, 1 / 256)] * 2))
clouds = np.fft.ifft2(np.fft.fft2(np.random.default_rng(3).random((256, 256))) / (4 + frequency) ** 2).real
clouds = 255 * (clouds - clouds.min()) / np.ptp(clouds)

with Director(size=(960, 540), title="Dissolve", background=(12, 12, 26)) as director:
    material = Material(DISSOLVE, textures={"noise": Texture.from_array(clouds)})
    director.scene.add(Sprite(Texture.from_array(planet), position=(480, 270), material=material))
    time = 0.0
    while director.running:
        material.uniforms["amount"] = 0.4 + 0.55 * math.sin(time)
        time += director.step()
