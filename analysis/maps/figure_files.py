"""The still picture as a file."""

import io
import warnings
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from topiccrawl.errors import UserError

from .fonts import CHINESE_FONTS, choose_fonts

_HALO_STYLE = "g[id^=halo] text{stroke:#fff;stroke-width:2px;stroke-opacity:.85}"


def figure_bytes(figure: Figure, file_format: str) -> bytes:
    """The figure as the content of an `svg`, `png` or `pdf` file. The same map gives the same bytes."""
    if file_format == "svg":
        return _svg(figure)
    families, missing = choose_fonts(text.get_text() for text in figure.axes[0].texts)
    if missing:
        raise UserError(
            f"Cannot draw map.{file_format}: no installed font has {missing[:5]!r}. Install one, such as "
            f"Noto Sans CJK, and delete {matplotlib.get_cachedir()}. map.svg and map.html need none."
        )
    # Publishers want TrueType, but Chinese fonts often are not, and only type 3 holds any kind.
    font_type = 3 if families[1:] else 42
    return _save(figure, file_format, {"pdf.fonttype": font_type}, {"CreationDate": None})


def _svg(figure: Figure) -> bytes:
    """Text stays text, so that it can be edited and the viewer's fonts draw it."""
    # Matplotlib would turn a halo into outlines of its own font, so a style sheet draws them here.
    effects = {text: text.get_path_effects() for text in figure.axes[0].texts}
    for text in effects:
        text.set_path_effects([])
    svg = _save(figure, "svg", {"svg.fonttype": "none", "svg.hashsalt": "map"}, {"Date": None})
    for text, effect in effects.items():
        text.set_path_effects(effect)
    fonts = ", ".join(f"'{name}'" for name in ("DejaVu Sans", "Helvetica", "Arial", *CHINESE_FONTS[:4]))
    style = f"text{{font-family:{fonts}, sans-serif!important}}{_HALO_STYLE}</style>"
    return svg.replace(b"</style>", style.encode(), 1)


def _save(figure: Figure, file_format: str, settings: Any, metadata: dict[str, None]) -> bytes:
    stream = io.BytesIO()
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(stream, format=file_format, dpi=300, metadata=metadata)
    return stream.getvalue()
