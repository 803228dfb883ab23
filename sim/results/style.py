"""One look for every picture. matplotlib is slow to import, so that waits until something is drawn."""

import math
import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.dice.durations import DAY, Clock
from sim.results.fonts import fonts_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""
GREY = "#8c8c8c"
HEAT = "cividis"
MOST_LINES = 14
_MOST_NOTES = 5

Panel = Callable[["Axes"], None]


def pen(place: int) -> dict[str, Any]:
    """The colour of a line, and dashes to tell it from another that it covers."""
    return {"color": PALETTE[place % len(PALETTE)], "linestyle": ("-", "--", "-.", ":")[place % 4], "linewidth": 2}


def draw(
    panels: Sequence[Panel], title: str, notes: Sequence[str], ax: "Axes | None", figure: "Figure | None"
) -> "Axes":
    """Draw the first panel on `ax`, or all of them on a figure (pyplot's, if none is given), and give the first."""
    from matplotlib.text import Text

    axes = [ax] if ax else _new_axes(len(panels), title, notes, figure)
    for panel, own in zip(panels, axes, strict=False):
        own.spines[["top", "right"]].set_visible(False)
        own.grid(color="#e6e6e6", linewidth=0.8)
        own.set_axisbelow(True)
        panel(own)
        own.get_xticklabels(), own.get_yticklabels()  # which writes them
    texts = (ax or axes[0].figure).findobj(Text)
    fonts = fonts_for("".join(text.get_text() for text in texts))
    for text in texts:
        text.set_parse_math(False)  # a name such as $a$ is not mathematics
        if fonts:
            text.set_fontfamily([*text.get_fontfamily(), *fonts])
    return axes[0]


def picture(plot: Callable[..., object], file: Any, kind: str, titled: bool = True) -> None:
    """Save what `plot(figure=...)` draws. This keeps clear of pyplot, so it needs no screen and is safe on threads."""
    from matplotlib.figure import Figure

    figure = Figure()
    plot(figure=figure)
    if not titled:  # it is on a page, which has the title and the notes
        figure.suptitle("")
        figure.supxlabel("")
    figure.savefig(file, format=kind, dpi=130)


def _new_axes(count: int, title: str, notes: Sequence[str], figure: "Figure | None") -> list["Axes"]:
    if figure is None:
        import matplotlib.pyplot as plt

        figure = plt.figure()
    columns = min(count, 2)
    rows = math.ceil(count / columns)
    # A picture gets passed on without its page, so it says itself what it rests on.
    lines = [line for note in notes[:_MOST_NOTES] for line in textwrap.wrap(note, 115 if columns == 1 else 170)]
    if lines:
        figure.supxlabel("\n".join(lines), fontsize=8.5, color="#555555")
    figure.set_size_inches(8 if columns == 1 else 12, 0.5 + 4.2 * rows + 0.15 * len(lines))
    figure.set_layout_engine("constrained")
    figure.suptitle(textwrap.fill(title, 70 if columns == 1 else 110), fontweight="bold")
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def label(ax: "Axes", title: str, x: str = "", y: str = "") -> None:
    """A panel's title and the names of its axes."""
    ax.set_title(textwrap.fill(title, 62), loc="left", fontsize=11)
    ax.set(xlabel=x, ylabel=y)


def legend(ax: "Axes", handles: Sequence[Any], names: Sequence[str], title: str | None = None) -> None:
    """A legend under the panel, where it covers nothing."""
    from matplotlib.transforms import offset_copy

    names = [textwrap.shorten(name, 60, placeholder="…") if len(name) > 60 and " " in name else name for name in names]
    columns = max(1, min(len(names), 72 // (max(map(len, names), default=0) + 6)))
    slanted = max((len(tick.get_text()) for tick in ax.get_xticklabels() if tick.get_rotation()), default=0)
    points = (46 if ax.get_xlabel() else 20) + 3.2 * slanted
    below = offset_copy(ax.transAxes, ax.get_figure(root=True), y=-points, units="points")
    place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
    ax.legend(handles, names, title=title, frameon=False, ncols=columns, borderaxespad=0, **place)


def percent_axis(axis: Any) -> None:
    """Show chances as percentages."""
    axis.set_major_formatter(lambda value, _: f"{round(value * 100, 6):g}%")


def time_axis(ax: "Axes", which: str, clock: Clock, earliest: float, latest: float, even: bool = False) -> None:
    """Ticks in rounds, hours and days. Unless `even`, times that differ widely get a log scale, to show both humps."""
    axis, unit = getattr(ax, f"{which}axis"), max(1.0, 60 / float(clock.round))
    wide = not even and latest > 12 * max(earliest, unit) and latest > 30 * unit
    forward = (lambda x: np.arcsinh(np.asarray(x) / unit)) if wide else np.asarray
    back = (lambda x: np.sinh(x) * unit) if wide else np.asarray
    low, high = float(forward(earliest)), float(forward(max(latest, earliest + 1)))
    room = (high - low) * 0.05
    if wide:
        getattr(ax, f"set_{which}scale")("function", functions=(forward, back))
    getattr(ax, f"set_{which}lim")(float(back(low - room)), float(back(high + room)))
    ticks: list[int] = []
    for mark in clock.landmarks(latest) if wide else _even_marks(clock, earliest, latest):
        at = float(forward(mark))
        if low - room <= at <= high + room and (not ticks or at - forward(ticks[-1]) > (high - low) / 8):
            ticks.append(mark)
    names = [clock.say(tick) if tick else "0" for tick in ticks]
    axis.set_ticks(ticks, [textwrap.fill(name, 7 if which == "x" else 20) for name in names], fontsize=9.5)
    axis.set_ticks([], minor=True)
    if wide:
        axis.set_label_text(f"{axis.get_label_text()} (log scale)".strip())


def _even_marks(clock: Clock, earliest: float, latest: float) -> range:
    step = clock.landmarks(max(1.0, (latest - earliest) / 7))[-1]
    step = max(step, day) if latest - earliest >= 2 * (day := int(DAY // clock.round)) else step
    return range(int(earliest // step) * step, int(latest) + step + 1, step)
