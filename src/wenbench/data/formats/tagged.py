"""Formats that mark their fields in the text: fastText's lines and Sogou's dumps."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from wenbench.core.errors import UserError
from wenbench.data.formats.reading import Reading, Row

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S*?),?(?:\s+,(?=\s))?(?:\s|$)")
_SOGOU_FIELD = re.compile(r"<(url|contenttitle|content)>(.*?)(?:</\1>|\Z)", re.DOTALL)
# The parts of a host's name that say nothing about the channel.
_GENERIC = {"com", "cn", "net", "org", "gov", "edu", "www"}


def is_fasttext(head: list[str]) -> bool:
    filled = [line for line in head if line.strip()]
    return sum(bool(_FASTTEXT_LABEL.search(line)) for line in filled) * 2 >= len(filled) > 0


def fasttext_rows(lines: Iterable[str], reading: Reading) -> Iterator[Row]:
    """Rows of label and text."""
    for number, line in enumerate(lines, 1):
        labels = set(_FASTTEXT_LABEL.findall(line))
        if len(labels) > 1:
            raise UserError(
                f"{reading.name}:{number} has {len(labels)} labels. "
                "A text belongs to one class here, so keep one label on each line."
            )
        if line.strip():
            yield number, ["".join(labels), _FASTTEXT_LABEL.sub("", line).strip()]


def is_sogou_dump(head: list[str]) -> bool:
    return "<doc>" in map(str.strip, head[:5])


def sogou_rows(lines: Iterable[str], reading: Reading) -> Iterator[Row]:
    """Rows of channel, address, title and body. With no root and bare `&`, this is not XML."""
    start = 0
    document: list[str] = []
    for number, line in enumerate(lines, 1):
        tag = line.strip()
        if tag == "<doc>":
            if start:
                break
            start = number
        elif tag == "</doc>" and start:
            fields = dict(_SOGOU_FIELD.findall("".join(document)))
            url, title, body = (fields.get(name, "") for name in ("url", "contenttitle", "content"))
            yield start, [channel(url), url, title, body]
            start, document = 0, []
        elif start:
            document.append(line)
    if start:
        raise UserError(f"{reading.name}:{start} has a <doc> with no </doc>. Close or remove it.")


def channel(url: str) -> str:
    """sports.sohu.com, club.sports.sohu.com and www.xinhuanet.com/sports/ are all sports."""
    try:
        address = urlsplit(url.strip())
    except ValueError:
        return ""
    parts = [part for part in (address.hostname or "").split(".") if part not in _GENERIC]
    folders = address.path.split("/")[1:-1]
    return parts[-2] if len(parts) > 1 else folders[0] if folders else ""
