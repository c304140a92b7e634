"""Fill a template. Every value is escaped, and what a page cannot hold becomes U+FFFD."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hf_scope.formats.exports import FORMAT_VERSION
from hf_scope.formats.exports.output import to_json

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


def render(template: str, version: int = FORMAT_VERSION, **values: Any) -> Iterator[str]:
    pieces = _templates().get_template(template).generate(version=version, **values)
    return (_UNPRINTABLE.sub("\ufffd", piece) for piece in pieces)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("hf_scope.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["score"] = lambda score: "–" if score is None else f"{score:.2f}"
    templates.filters["plain"] = lambda value: value if isinstance(value, str) else to_json(value)
    return templates
