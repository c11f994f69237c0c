"""Print the entries that the catalogues in src/wenbench/locales lack, ready to be translated."""

from collections.abc import Iterator
from pathlib import Path

import yaml
from babel.messages import Catalog, Message
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import generate_po, read_po

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "wenbench"


def in_source() -> set[str | tuple[str, str]]:
    """The marked messages of the code and the templates, and the notes of the named corpora."""
    methods = [("**.py", "python"), ("**.html", "jinja2")]
    options = {"**.html": {"silent": "false"}}
    found = {message for _, _, message, *_ in extract_from_dir(PACKAGE, methods, options)}
    corpora = (yaml.safe_load(file.read_bytes()) for file in ROOT.glob("conf/data/*.yaml"))
    return found | {corpus["note"] for corpus in corpora if corpus.get("note")}


def in_catalogues(language: str) -> Iterator[Message]:
    for file in sorted((PACKAGE / "locales" / language).glob("*.po")):
        with file.open("rb") as stream:
            yield from (message for message in read_po(stream, abort_invalid=True) if message.id)


if __name__ == "__main__":
    missing = Catalog("zh")
    for message in sorted(in_source() - {each.id for each in in_catalogues("zh")}, key=str):
        missing.add(message)
    print(*generate_po(missing, omit_header=True), sep="")
