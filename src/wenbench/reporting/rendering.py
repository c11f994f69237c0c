"""Fills the files in templates/, escaping every value."""

from base64 import b64encode
from typing import Any

import jinja2

from wenbench.core.translation import _, ngettext

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("wenbench.reporting"),
    extensions=["jinja2.ext.i18n"],
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(gettext=_, ngettext=ngettext)
_TEMPLATES.filters["base64"] = lambda text: b64encode(text.encode()).decode()


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
