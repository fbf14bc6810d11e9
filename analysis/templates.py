"""The one template set-up of all reports. Each extends `data/base.html`, which has their style."""

from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from topiccrawl import __version__
from topiccrawl.text.wording import counted


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "data"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["version"] = __version__
    environment.tests["missing"] = pd.isna
    environment.filters.update(
        counted=counted,
        grouped="{:,}".format,
        percent="{:.0%}".format,
        share=lambda value: "–" if pd.isna(value) else f"{value:.2f}",
        inline_svg=lambda svg: Markup(svg[svg.index("<svg") :]),
    )
    return environment
