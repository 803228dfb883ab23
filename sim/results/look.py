"""How a picture is to look in a book: its width, its ink and its title."""

import logging
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, Self

from sim.dice.numbers import read_number, read_whole
from sim.errors import ScenarioError, located, shown
from sim.text import tidy

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_INCHES = {"mm": 1 / 25.4, "cm": 1 / 2.54, "in": 1.0}
_NARROWEST, _WIDEST = 60, 1_000  # mm
TEXT_SCALE, _SMALLEST_TEXT = 0.75, 7.0  # points
_FILLS = (
    ("0.15", ""),
    ("white", "//////"),
    ("0.5", ""),
    ("white", "......"),
    ("white", "xxxxxx"),
    ("white", "||||||"),
    ("white", ""),
)
_OTHER_FILL = "white", "------"


@dataclass(frozen=True)
class Look:
    """With no `inches`, a picture has the size that suits a screen. `panel` counts from 1."""

    inches: float | None = None
    black_and_white: bool = False
    titled: bool = True
    panel: int | None = None
    narrow: bool = False
    """For a phone or a column of a page: small panels, one above another, so that their words stay legible."""

    @classmethod
    def chosen(cls, width: object, black_and_white: bool, titled: bool, panel: object) -> Self:
        """The user's choices, checked."""
        with located("panel"):
            place = None if panel is None else read_whole(panel, 1, 99)
        with located("width"):
            return cls(None if width is None else _read_width(width), black_and_white, titled, place)


def _read_width(width: object) -> float:
    wanted = "a width with its unit, such as 85mm or 3.3in"
    if not (
        found := re.fullmatch(r'(.+?) ?(mm|cm|in|"|inch(?:es)?|(?:milli|centi)met(?:re|er)s?)', tidy(width, wanted))
    ):
        raise ScenarioError(f"expected {wanted}, not {shown(width)}.")
    inches = float(read_number(found[1])) * _INCHES[{"m": "mm", "c": "cm"}.get(found[2][0], "in")]
    if not _NARROWEST <= round(inches * 25.4, 6) <= _WIDEST:
        raise ScenarioError(f"a picture can be from {_NARROWEST} to {_WIDEST:,} mm wide, not {shown(width)}.")
    return inches


def shrink(figure: "Figure") -> None:
    """Lines and text of the sizes that a book has."""
    from matplotlib.lines import Line2D
    from matplotlib.text import Text

    for text in dict.fromkeys(figure.findobj(Text)):
        text.set_fontsize(max(_SMALLEST_TEXT, float(text.get_fontsize()) * TEXT_SCALE))
    for ax in figure.axes:
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_tick_params(
                labelsize=_SMALLEST_TEXT, length=min(2.5, axis.get_tick_params().get("length", 9)), pad=2
            )
        for line in [*ax.lines, *(legend.findobj(Line2D) if (legend := ax.get_legend()) else ())]:
            line.set(linewidth=line.get_linewidth() * 0.6, markersize=line.get_markersize() * TEXT_SCALE)


def fit_headings(figure: "Figure", axes: Iterable["Axes"]) -> None:
    """Wrap each heading to its panel, whose width depends on the labels beside it."""
    from matplotlib.text import Text

    figure.draw_without_rendering()
    for ax in axes:
        heading = ax.get_title("left")
        for text in (own for own in ax.get_children() if isinstance(own, Text) and own.get_text() == heading != ""):
            for letters in range(len(heading), 10, -2):
                text.set_text(textwrap.fill(heading, letters))
                if text.get_window_extent().width <= 0.96 * ax.bbox.width:  # type is a little wider in the file
                    break


def warn_of_crowding(axes: Iterable["Axes"]) -> None:
    """Text has a least size, so a large bracket or table does not fit a narrow picture."""
    for ax in axes:
        boxes = [text.get_window_extent() for text in ax.texts if text.get_text()]
        if any(one.padded(-1).overlaps(other.padded(-1)) for one, other in combinations(boxes, 2)):
            logging.getLogger(__name__).warning("Some words of this picture overlap. Give it a greater width.")
            return


def take_colour_out(figure: "Figure", palette: Iterable[str]) -> None:
    """Lines differ by their dashes and markers already. Bars get hatching, and heat maps go from dark to light."""
    from matplotlib.collections import Collection, PolyCollection, QuadMesh
    from matplotlib.colors import to_hex, to_rgb
    from matplotlib.image import AxesImage
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch
    from matplotlib.patheffects import withStroke
    from matplotlib.text import Text

    fills = dict(zip(palette, _FILLS, strict=True))

    def ink(colour: Any) -> Any:
        return colour if len(set(to_rgb(colour))) == 1 else "black"

    def fill(shape: Patch | PolyCollection, colour: Any) -> None:
        if to_hex(colour) in fills or ink(colour) is not colour:
            face, hatch = fills.get(to_hex(colour), _OTHER_FILL)
            shape.set(facecolor=face, hatch=hatch + (shape.get_hatch() or ""), edgecolor="black", linewidth=0.5)

    for artist in figure.findobj():
        if isinstance(artist, AxesImage):
            artist.set_cmap("gray")
        elif isinstance(artist, Line2D):
            if artist.get_marker() in ("s", "^", "P") and artist.get_linestyle() == "None":
                artist.set_markerfacecolor("white")  # small shapes are hard to tell apart when all are solid
            artist.set_color(ink(artist.get_color()))
            if artist.axes and artist.axes.get_images() and artist in artist.axes.get_lines():  # it may be over black
                artist.set_path_effects([withStroke(linewidth=artist.get_markeredgewidth() + 2, foreground="white")])
        elif isinstance(artist, Text):
            artist.set_color(ink(artist.get_color()))
            if box := artist.get_bbox_patch():
                box.set_edgecolor(ink(box.get_edgecolor()))
        elif isinstance(artist, Patch) and artist.get_fill():
            fill(artist, artist.get_facecolor())
        elif isinstance(artist, PolyCollection) and artist.get_alpha() is None:  # cells, and not a faint band
            fill(artist, artist.get_facecolor()[0])
        elif isinstance(artist, Collection) and not isinstance(artist, QuadMesh):
            artist.set_color("0.45")
    for ax in figure.axes:
        for image in ax.get_images()[:1]:
            cells: Any = image.to_rgba(image.get_array())  # type: ignore[arg-type]
            for text in ax.texts:
                grey, *_, solid = cells[round(text.get_position()[1]), round(text.get_position()[0])]
                text.set_color("white" if solid and grey < 0.5 else "black")
