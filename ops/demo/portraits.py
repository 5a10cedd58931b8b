"""Draws the demo's avatars: small animal faces."""

import colorsys
from io import BytesIO
from random import Random

from PIL import Image, ImageDraw

DRAWN_SIZE = 400
STORED_SIZE = 200
INK = "#2b2420"
CREAM = "#fbf1e0"
FURS = ("#c9713a", "#8a6a52", "#9a9591", "#d9a55f", "#6b5a50", "#b98563", "#e0c9a6")


def portrait(random: Random) -> bytes:
    red, green, blue = (int(255 * part) for part in colorsys.hls_to_rgb(random.random(), 0.8, 0.5))
    picture = Image.new("RGB", (DRAWN_SIZE, DRAWN_SIZE), (red, green, blue))
    draw = ImageDraw.Draw(picture)
    fur = random.choice(FURS)

    def oval(x: float, y: float, width: float, height: float, colour: str) -> None:
        """Draws it twice, `x` to either side of the middle."""
        for centre in (200 - x, 200 + x):
            draw.ellipse((centre - width, y - height, centre + width, y + height), fill=colour)

    ear_x, ear_width, ear_height = random.choice(
        [(98, 44, 44), (62, 30, 92), (104, 30, 30), (84, 38, 62)]
    )
    oval(ear_x, 130, ear_width, ear_height, fur)
    oval(ear_x, 130, ear_width * 0.55, ear_height * 0.62, "#f0b9a8")
    oval(0, 440, 130, 130, fur)
    oval(0, 232, random.randint(118, 138), random.randint(104, 116), fur)
    eye_x = random.randint(44, 58)
    if random.random() < 0.4:
        oval(eye_x, 216, 32, 36, CREAM)
    oval(random.randint(14, 34), 282, 48, 42, CREAM)
    oval(eye_x, 216, 13, 14, INK)
    oval(eye_x - 3, 211, 4, 4, "white")
    oval(0, 260, random.randint(15, 22), 13, INK)
    draw.arc((176, 268, 224, 300), 20, 160, fill=INK, width=5)

    encoded = BytesIO()
    picture.reduce(DRAWN_SIZE // STORED_SIZE).save(encoded, "WEBP", quality=85)
    return encoded.getvalue()
