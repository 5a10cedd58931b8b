"""What the benchmark prints and draws."""

import sys
from html import escape
from pathlib import Path
from typing import NamedTuple


class Result(NamedTuple):
    work: str
    figure: float
    unit: str
    detail: str = ""  # the figures behind it, its baseline's among them
    bar: float | None = None  # what it must reach
    is_floor: bool = False  # more is better

    @property
    def share_of_bar(self) -> float:
        """Under 1 where the bar is met."""
        assert self.bar is not None
        return self.bar / self.figure if self.is_floor else self.figure / self.bar

    @property
    def is_missed(self) -> bool:
        return self.bar is not None and not self.share_of_bar <= 1  # true of NaN too

    @property
    def shown(self) -> str:
        return f"{self.figure:.3g}{self.unit}"

    def table_row(self) -> str:
        bar = ""
        if self.bar is not None:
            bar = f"{'≥' if self.is_floor else '≤'} {self.bar:g}{self.unit}"
            bar += ", **missed**" if self.is_missed else ""
        return f"| {self.work} | {self.shown} | {bar} | {self.detail} |"


def exit_if_any_missed(results: list[Result]) -> None:
    if missed := [result.work for result in results if result.is_missed]:
        sys.exit(f"Missed: {'; '.join(missed)}.")


TABLE_HEAD = "| Work | Figure | Bar | Behind it |\n|---|---|---|---|"
ROW, LABELS, SCALE = 24, 470, 260


def plot(results: list[Result], path: Path) -> None:
    """An SVG of each figure as a share of its bar."""
    barred = [result for result in results if result.bar is not None]
    height = ROW * len(barred) + 44
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 {height}" font-size="13" '
        'font-family="sans-serif" fill="#1c2626"><rect width="100%" height="100%" fill="#fffefb"/>',
        f'<text x="{LABELS + SCALE}" y="18" text-anchor="middle">the bar: less is better</text>',
        f'<path d="M{LABELS + SCALE} 26V{height - 8}" stroke="#8f9793" stroke-dasharray="4"/>',
    ]
    for row, result in enumerate(barred):
        y, width = 32 + row * ROW, min(result.share_of_bar, 1.4) * SCALE
        colour = "#b42318" if result.is_missed else "#0f766e"
        parts += [
            f'<text x="{LABELS - 10}" y="{y + 13}" text-anchor="end">{escape(result.work)}</text>',
            f'<rect x="{LABELS}" y="{y}" width="{width:.0f}" height="17" rx="3" fill="{colour}"/>',
            f'<text x="{LABELS + width + 6:.0f}" y="{y + 13}">{result.shown}</text>',
        ]
    path.write_text("\n".join([*parts, "</svg>\n"]))
