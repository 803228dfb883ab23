"""Installed fonts for the characters that matplotlib's own font lacks, such as those of a name in Chinese."""

import logging
import warnings
from contextlib import suppress
from functools import cache


def fonts_for(text: str) -> list[str]:
    """The font families to fall back on. If some character is in none, this says so once."""
    if text.isascii():
        return []
    from matplotlib import font_manager

    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    lacking = frozenset(ord(sign) for sign in set(text) if sign.isprintable() and not usual.get_char_index(ord(sign)))
    families, lacking = _search(lacking) if lacking else ([], lacking)
    for code in lacking:
        warnings.filterwarnings("ignore", f"Glyph {code} |Matplotlib currently does not support")
    if lacking:
        _say_what_to_install()
    return families


@cache
def _search(lacking: frozenset[int]) -> tuple[list[str], frozenset[int]]:
    """This asks the system, since matplotlib's stored list does not know of a font that was installed later."""
    from matplotlib import font_manager, ft2font

    families = []
    for path in sorted(font_manager.findSystemFonts(), key=lambda path: ("sans" not in path.lower(), path)):
        with suppress(OSError, RuntimeError):  # a file that is no font to matplotlib
            font = ft2font.FT2Font(path)
            has = {code for code in lacking if font.get_char_index(code)}
            if has and "lastresort" not in font.family_name.lower().replace(" ", ""):  # which has only boxes
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                lacking -= has
        if not lacking:
            break
    # A fallback may have no bold, which matplotlib would report for every title.
    logging.getLogger("matplotlib.font_manager").addFilter(
        lambda record: not set(families) & set(map(str, record.args or ()))
    )
    return families, lacking


@cache
def _say_what_to_install() -> None:
    logging.getLogger("sim").warning(
        "No installed font has some characters of this picture, so they are drawn as boxes. "
        "Install a font that has them, such as Noto Sans CJK for Chinese, Japanese and Korean."
    )
