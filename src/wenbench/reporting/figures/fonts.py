"""Finding a font that has Chinese, by its glyphs and among the files that are there now."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import NamedTuple

from PIL import ImageFont

INSTALL_HINT = "pip install mplfonts"
# The plain sans-serif faces of Windows, macOS and Linux. Any other font with Chinese will do.
_PREFERRED = (
    *("msyh.ttc", "simhei.ttf", "hiragino sans gb.ttc"),
    *("notosanscjk-regular.ttc", "wqy-microhei.ttc"),
)
_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
# Simplified forms, which Japanese and Korean fonts lack.
_PROBES, _NO_CHARACTER = "语这们", "\uffff"


class Font(NamedTuple):
    """One face of a font file."""

    path: Path
    face: int
    family: str

    def at(self, size: int) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self.path, size, self.face)


@cache
def chinese_font() -> Font | None:
    for path in _font_files():
        if faces := list(_chinese_faces(path)):
            # A collection may have a face for each region's shapes.
            return next((face for face in faces if "SC" in face.family.split()), faces[0])
    return None


def _chinese_faces(path: Path) -> Iterator[Font]:
    with suppress(OSError):  # past the last face, or not a font that can be scaled
        for face in count():
            font = ImageFont.truetype(path, 16, face)
            *shapes, missing = (bytes(font.getmask(each)) for each in _PROBES + _NO_CHARACTER)
            if len({*shapes, missing}) > len(shapes):
                yield Font(path, face, font.getname()[0] or "")


def _font_files() -> Iterator[Path]:
    """The likeliest first."""
    files = [file for folder in _font_folders() for file in folder.rglob("*.*")]
    yield from sorted((file for file in files if file.suffix.lower() in _SUFFIXES), key=_likeliest)
    if (package := find_spec("mplfonts")) and package.origin:
        yield Path(package.origin).parent / "fonts" / "NotoSansCJKsc-Regular.otf"
    with suppress(OSError):  # fontconfig, where there is one, may know of other folders
        listed = subprocess.run(["fc-list", "-f", "%{file}\n", ":lang=zh"], capture_output=True)
        yield from sorted(Path(os.fsdecode(line)) for line in listed.stdout.splitlines())


def _likeliest(file: Path) -> tuple[int, bool, str]:
    name = file.name.lower()
    place = _PREFERRED.index(name) if name in _PREFERRED else len(_PREFERRED)
    return place, "regular" not in name, name


def _font_folders() -> list[Path]:
    if sys.platform == "win32":
        folders = ["$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"]
    elif sys.platform == "darwin":
        folders = ["/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"]
    else:
        folders = ["/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"]
    return [Path(os.path.expandvars(folder)).expanduser() for folder in folders]
