"""Sizes well above real use. Past them, input is refused at once."""

from wenbench.core.errors import UserError

MAX_CHARACTERS = 10_000_000
MAX_CLASSES = 2_000
# A sheet is held as a full rectangle, so one stray cell in a far corner would fill the memory.
MAX_CELLS_PER_FILLED_CELL = 20
ANY_FILLING_BELOW_CELLS = 1_000_000
MAX_UNPACKED_BYTES = 16 * 2**30
# Text packs about 3 to 1, and the most repetitive tables about 50 to 1.
MAX_UNPACKING_RATIO = 200
ANY_RATIO_BELOW_BYTES = 128 * 2**20


def too_long(place: str) -> UserError:
    return UserError(
        f"{place} is longer than {MAX_CHARACTERS:,} characters, the limit for one document. "
        "Split it or remove it."
    )


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    if unpacked > min(MAX_UNPACKED_BYTES, max(ANY_RATIO_BELOW_BYTES, MAX_UNPACKING_RATIO * packed)):
        raise UserError(
            f"{name} unpacks to more than {MAX_UNPACKING_RATIO} times its size or "
            f"{MAX_UNPACKED_BYTES // 2**30} GB, which is the limit. "
            "If it really is a corpus, save it as an uncompressed text file."
        )
