"""Draws the demo's photos: views of the hills around the village."""

import math
from io import BytesIO
from random import Random
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageOps


class Light(NamedTuple):
    name: str
    zenith: str
    horizon: str
    disc: str
    far: tuple[int, int, int]
    near: tuple[int, int, int]


DAWN = Light("at dawn", "#6f8fc4", "#ffd9b0", "#fff4d6", (176, 160, 190), (44, 66, 78))
NOON = Light("on a clear day", "#4f9fdc", "#dff1f5", "#fffbe0", (150, 196, 170), (38, 98, 58))
DUSK = Light("at sunset", "#453a78", "#ff9a5c", "#ffe2a0", (190, 100, 110), (40, 26, 56))
NIGHT = Light("under the moon", "#070d26", "#2c4478", "#f2f1e4", (44, 62, 104), (8, 14, 30))
RIDGES = 5


def view(light: Light, size: tuple[int, int], seed: int, *, sun: float = 0.3) -> Image.Image:
    """`sun` is how far down the picture the sun or the moon is."""
    random = Random(seed)
    width, height = size
    sky = Image.linear_gradient("L").resize(size)
    picture = ImageOps.colorize(sky, light.zenith, light.horizon, whitepoint=150)
    draw = ImageDraw.Draw(picture)
    for _ in range(160 if light is NIGHT else 0):
        star = (random.uniform(0, width), random.uniform(0, height * 0.55))
        draw.circle(star, random.uniform(0.6, 2.2), fill=light.disc)
    draw.circle((width * random.uniform(0.25, 0.75), height * sun), min(size) / 13, fill=light.disc)
    for ridge in range(RIDGES):
        nearness = ridge / (RIDGES - 1)
        colour = tuple(
            round(a + (b - a) * nearness) for a, b in zip(light.far, light.near, strict=True)
        )
        waves = [(random.uniform(3, 6) * n, random.uniform(0, 7), 0.045 / n) for n in (1, 2, 4)]
        level = 0.5 + 0.38 * nearness
        line = [
            (x, height * (level + sum(a * math.sin(f * x / width + p) for f, p, a in waves)))
            for x in range(0, width + 4, 4)
        ]
        draw.polygon([*line, (width, height), (0, height)], fill=colour)
        for x, y in random.sample(line, 14 if ridge > 1 else 0):
            tall = min(size) * random.uniform(0.06, 0.13) * nearness
            for tier in (0, 0.3, 0.55):
                base, half = y + 4 - tall * tier, tall * 0.3 * (1 - tier)
                draw.polygon([(x - half, base), (x + half, base), (x, base - tall * 0.6)], colour)
    return picture


def photo(light: Light, size: tuple[int, int], seed: int) -> bytes:
    encoded = BytesIO()
    view(light, (size[0] * 2, size[1] * 2), seed).reduce(2).save(encoded, "JPEG", quality=92)
    return encoded.getvalue()


def sunset(seed: int) -> bytes:
    """An animated GIF."""
    frames = [view(DUSK, (640, 360), seed, sun=0.2 + step / 60) for step in range(24)]
    encoded = BytesIO()
    frames[0].save(encoded, "GIF", save_all=True, append_images=frames[1:], duration=120)
    return encoded.getvalue()
