"""Overrides as people type them, rewritten in Hydra's grammar.

Unquoted, Hydra rejects Chinese, parentheses, `~` and `=`, and takes backslashes for escapes.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

import yaml
from hydra.core.override_parser.types import Quote, QuotedString

from wenbench.core.errors import UserError

# The last words of the keys whose values name files or folders.
FILE_KEYS = frozenset({"user_dict", "stop_words", "vocabulary", "vectors"})
_PATH_KEYS = FILE_KEYS | {"path", "dir", "unlabelled"}

_KEY = re.compile(r"(\+\+?|~)?[A-Za-z_][\w./@-]*", re.ASCII)
_PLAIN = re.compile(r"[\w+./:*-]+", re.ASCII)
_CALL = re.compile(
    r"(choice|range|interval|glob|sort|shuffle|tag|int|float|str|bool)\((.*)\)", re.DOTALL
)
_QUOTED_ITEM = r"""(?:^|(?<=[,\[({:]))\s*(?:'.*?'|".*?")(?=\s*(?:[,:\])}]|$))"""
_CHARACTER_RANGES = re.compile(r"\[\^?((\\u\w{4}|.)-(\\u\w{4}|.))+\]")


def quote_override(argument: str) -> str:
    key, equals, value = argument.partition("=")
    if not _KEY.fullmatch(key) or not (equals or key.startswith("~")):
        raise UserError(
            f"Expected key=value, but got {argument}\n"
            'Quote a setting that holds spaces: "data.path=my corpus.csv".'
        )
    return f"{key}={_values(value, key.rpartition('.')[2])}" if equals else key


def is_override(argument: str) -> bool:
    """As against a path, which may hold `=` too."""
    key, equals, _ = argument.partition("=")
    return bool(equals and _KEY.fullmatch(key)) and not os.path.exists(argument)  # noqa: PTH110


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _values(text: str, key: str) -> str:
    """One value, or the several that commas make into a sweep."""
    parts = _split_at_commas(text, key)
    if not all(parts) or (key in _PATH_KEYS and os.path.exists(_path(text))):  # noqa: PTH110
        parts = [text]
    return ",".join(_value(part, key) for part in parts)


def _value(text: str, key: str) -> str:
    if text == "null":
        return text
    if len(text) > 1 and text[0] in "'\"" and text[-1] == text[0]:
        return _quoted(_path(text[1:-1]) if key in _PATH_KEYS else text[1:-1])
    if call := _CALL.fullmatch(text):
        # choice() would drop the quotes on the way to the jobs; plain commas mean the same.
        return _values(call[2], key) if call[1] == "choice" else text
    if _is_list(text, key):
        items = _split_at_commas(text[1:-1], key) if text[1:-1].strip() else []
        return f"[{','.join(_value(item, key) for item in items)}]"
    if key in _PATH_KEYS:
        return _quoted(_path(text))
    if key == "strip":
        return _quoted(text)
    if text.startswith("{") and text.endswith("}"):
        return _mapping(text, key)
    return text if _PLAIN.fullmatch(text) else _quoted(text)


def _is_list(text: str, key: str) -> bool:
    """Brackets around the whole, as against `[2024] news.csv` or the patterns `[0-9]`, `[a][b]`."""
    if key in ("path", "dir", "unlabelled") or (
        key == "strip" and _CHARACTER_RANGES.fullmatch(text)
    ):
        return False
    outside = [token for token, depth in _tokens(text, key) if depth == 0]
    return text.startswith("[") and text.endswith("]") and outside == ["["]


def _split_at_commas(text: str, key: str) -> list[str]:
    parts = [""]
    for token, depth in _tokens(text, key):
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts] if len(parts) > 1 else parts


def _tokens(text: str, key: str) -> Iterator[tuple[str, int]]:
    """Characters and quoted items, each with the number of brackets that are open before it."""
    # A backslash escapes a bracket in a pattern, but not in a Windows path.
    escape = r"\\.|" if key == "strip" else ""
    opened = ""
    for token in re.findall(f"{_QUOTED_ITEM}|{escape}.", text, re.DOTALL):
        yield token, len(opened)
        if token in ("(", "[", "{"):
            opened += token
        elif token == "]" and "[" in opened:
            opened = opened[: opened.rindex("[")]  # with any "(" of a pattern such as [(]
        elif opened[-1:] + token in ("()", "{}"):
            opened = opened[:-1]


def _path(text: str) -> str:
    if text.endswith('"') and text.count('"') == 1 and "\\" in text:
        # Windows hands over "C:\my data\" with the last backslash turned into a quote.
        text = text[:-1] + "\\"
    return str(Path.home()) + text[1:] if re.match(r"~($|[/\\])", text) else text


def _mapping(text: str, key: str) -> str:
    """Hydra's grammar has no way to write a Chinese key, so OmegaConf builds the mapping."""
    pairs = [item.split(":", 1) for item in _split_at_commas(text[1:-1], key) if item]
    try:
        mapping = {name.strip(" '\""): yaml.safe_load(value) for name, value in pairs}
    except (ValueError, yaml.YAMLError):
        raise UserError(f"Can't read {text}. Write a mapping as {{a:1,b:2}}.") from None
    source = json.dumps(mapping, ensure_ascii=False, default=str)
    return QuotedString(f"${{oc.create:{_quoted(source)}}}", Quote.double).with_quotes()
