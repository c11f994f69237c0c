"""Which columns are the text, the label and the features."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import pandas as pd

from wenbench.core.errors import UserError
from wenbench.core.wording import listed, one_line, shown
from wenbench.data.cells import names
from wenbench.data.cells.names import Column
from wenbench.data.cells.profile import Profile, profile_columns
from wenbench.data.columns.restating import decides_class
from wenbench.data.columns.schema import clean_labels
from wenbench.data.columns.tables import grade_scales
from wenbench.data.spec import COLUMN_KEYS, DataSpec, as_list

# In a table, a numeric column with more values than this is a measurement.
_FEW_VALUES = 10
_CHECKED_ROWS = 5_000


@dataclass(frozen=True)
class Roles:
    label: Column
    # The columns to join into a text; empty for a table.
    text: list[Column]
    features: list[Profile]
    merge_by: Column | None
    # Columns of prose that are left out without the user's having said so.
    unused_prose: list[Column]
    # Columns that would be inputs, but only restate the label.
    restating: list[Column]


def find_column(columns: Sequence[Column], wanted: Column) -> Column | None:
    """By position, by exact name, or by name in any case and width."""
    if isinstance(wanted, int) and 0 <= wanted < len(columns):
        return columns[wanted]
    if wanted in columns:
        return wanted
    return next((c for c in columns if names.plain(c) == names.plain(wanted) != ""), None)


def stated_columns(
    records: pd.DataFrame, key: str, stated: object, section: str = "data"
) -> list[Column]:
    found = []
    for wanted in as_list(stated):
        column = find_column(list(records.columns), wanted)
        if column is None:
            raise UserError(
                f"{section}.{key}: there is no column {wanted!r}. "
                f"Give a name or a position from 0.\n{describe_columns(records)}"
            )
        found.append(column)
    return found


def describe_columns(records: pd.DataFrame) -> str:
    def described(position: int, name: Column) -> str:
        example = next((cell for cell in records[name].iloc[:100] if cell.strip()), "")
        title = f"{position}" if isinstance(name, int) else f"{position} {shown(name)}"
        return f"{title} ({one_line(example, 16)})"

    return f"Columns: {listed((described(*column) for column in enumerate(records.columns)), 30)}"


def find_roles(records: pd.DataFrame, spec: DataSpec) -> Roles:
    text, label, merge_by, features, ignored = (
        stated_columns(records, key, getattr(spec, key)) for key in COLUMN_KEYS
    )
    if label and label[0] in text + features:
        raise UserError(
            f"Column {label[0]} is both the label and an input, which gives the answer away. "
            "Change data.label."
        )
    if len(records.columns) < 2:
        raise UserError(
            f"The data has one column ({shown(records.iloc[0, 0])}), and training needs a text "
            "and a label.\n"
            "If something other than a tab or , ; | _!_ parts them, set data.delimiter."
        )
    if text and (merge_by or features or spec.kind == "table"):
        raise UserError(
            "data.text is for texts, while data.merge_by, data.columns and data.kind=table are "
            "for tables. Drop one."
        )
    profiles = profile_columns(records)
    free = [p for p in profiles if p.name not in text + label + merge_by + ignored and p.cells]
    stated_table = bool(merge_by or features or spec.grades or spec.kind == "table")
    is_table = not text and (stated_table or (spec.kind == "auto" and _is_table(free, bool(label))))
    if not label:
        candidates = [p for p in free if p.name not in features]
        plain = [p for p in candidates if not (_text_meaning(p) or p.is_id or p.is_prose)]
        graded = grade_scales(plain, spec.grades, bool(merge_by))
        label = [_find_label(records, candidates, is_table, bool(text), graded)]
        free = [p for p in free if p.name != label[0]]
    restating = [] if text or features else _restating(records, free, label[0], is_table, spec)
    if restating:
        free = [p for p in free if p.name not in restating]
        is_table = stated_table or (spec.kind == "auto" and _is_table(free, True))
    if not is_table:
        found = text or find_text(records, free)
        rest = [] if text else [p for p in free if p.name not in found]
        _refuse_second_text([p for p in free if p.name in found], rest)
        return Roles(label[0], found, [], None, [p.name for p in rest if p.is_prose], restating)
    usable = [p for p in profiles if p.name in features]
    usable = usable or [p for p in free if _is_feature(p, bool(merge_by))]
    if not usable:
        raise UserError(
            "No column holds text or measurements. "
            f"Set data.text or data.columns.\n{describe_columns(records)}"
        )
    unused = [p.name for p in free if p.is_prose and not features]
    return Roles(label[0], [], usable, next(iter(merge_by), None), unused, restating)


def _restating(
    records: pd.DataFrame, free: list[Profile], label: Column, is_table: bool, spec: DataSpec
) -> list[Column]:
    """A measurement or a grade may fairly decide the class, so only a plain recoding counts."""
    if len(free) < 2:
        return []
    body = None if is_table else max(free, key=lambda p: (not p.repeats, p.mean_length))
    ordered = grade_scales(free, spec.grades, spec.merge_by is not None)
    records = records.sample(min(len(records), _CHECKED_ROWS), random_state=0)
    labels = clean_labels(records[label])
    classes = len(set(labels))
    return [
        p.name
        for p in free
        if p is not body
        and (len(p.values) <= 2 * classes or (p.repeats and not p.is_numeric))
        and decides_class(clean_labels(records[p.name]), labels, p.is_numeric or p.name in ordered)
    ]


def _refuse_second_text(texts: list[Profile], rest: list[Profile]) -> None:
    """Half of a pair says little, while a reply may give the answer away: only the user knows."""
    for other in rest:
        text = max(texts, key=lambda p: p.mean_length)
        # One premise or question often stands beside several second texts.
        varied = other.is_prose or (other.is_worded and len(other.values) >= 30)
        long = varied and other.mean_length >= min(8, text.mean_length / 2)
        filled = len(other.cells) >= 0.8 * len(text.cells)
        paired = any(names.are_pair(other.name, p.name) for p in texts) and not other.is_numeric
        if paired or (long and filled and not names.is_detail(other.name)):
            chosen = ",".join(str(p.name) for p in texts)
            alone = chosen if len(texts) == 1 else f"[{chosen}]"
            raise UserError(
                f"Column {other.name} holds text too, such as {shown(other.cells[0])}\n"
                f"Set data.text=[{chosen},{other.name}] to read both, as for a pair of "
                f"sentences, or data.text={alone} to leave it out."
            )


def _is_table(free: list[Profile], has_label: bool) -> bool:
    measured = [p for p in free if not p.is_id and not p.is_prose]
    numeric = [p for p in measured if p.is_numeric]
    if any(_text_meaning(p) for p in free if not p.repeats or p.mean_length >= 6):
        return False
    if prose := [p for p in free if p.is_prose]:
        # A short name beside many measurements is a caption.
        return len(measured) >= 5 and max(p.mean_length for p in prose) < 12
    return (
        len(numeric) + has_label > 1
        or len(measured) + has_label > 2
        or any(p.is_fractional for p in numeric)
    )


def _is_feature(column: Profile, merging: bool) -> bool:
    if column.is_id or (merging and names.is_rater(column.name)):
        return False
    return column.is_numeric or not column.is_prose


def _text_meaning(column: Profile) -> str | None:
    meaning = names.meaning(column.name)
    return meaning if meaning in ("title", "body") and not column.is_numeric else None


def find_text(records: pd.DataFrame, free: list[Profile]) -> list[Column]:
    titles = [p.name for p in free if _text_meaning(p) == "title"]
    bodies = [p.name for p in free if _text_meaning(p) == "body"]
    if len(titles) <= 1 and len(bodies) <= 1 and titles + bodies:
        longest = max(free, key=lambda p: p.mean_length * p.is_prose)
        # A title alone doesn't settle it when a longer text stands under an unknown name.
        if bodies or longest.name in titles or not longest.is_prose:
            return titles + bodies
    worded = [p for p in free if not p.is_numeric and not names.is_id(p.name)]
    candidates = [p for p in free if p.is_prose] or worded
    if len(candidates) == 1:
        return [candidates[0].name]
    if not candidates:
        raise UserError(
            f"No column holds text. Name it with data.text.\n{describe_columns(records)}"
        )
    choices = [p.name for p in candidates]
    raise UserError(
        f"The text could be column {listed(choices)}. Set data.text={choices[0]}, "
        f"or data.text=[{choices[0]},{choices[1]}] to join columns.\n{describe_columns(records)}"
    )


def _find_label(
    records: pd.DataFrame,
    free: list[Profile],
    is_table: bool,
    has_text: bool,
    graded: Container[Column],
) -> Column:
    named = [p for p in free if names.meaning(p.name) == "label"]
    if is_table:
        # Among many measurements, "type" or "blood type" is as likely a feature.
        named = [p for p in named if not names.plain(p.name).endswith(("type", "类型"))]
    candidates = (
        [p for p in named if names.is_label_itself(p.name) and (p.repeats or len(named) == 1)]
        or [p for p in named if p.repeats]
        or [p for p in named if not p.is_prose and not p.is_fractional]
        or _labels_by_content(free, is_table, has_text, graded)
    )
    if not candidates:
        raise UserError(
            f"No column looks like a label. Name it with data.label.\n{describe_columns(records)}"
        )
    if len(candidates) > 1 and not _say_the_same(records, candidates):
        raise UserError(
            f"The label could be column {listed((p.name for p in candidates), 10)}. Choose with "
            f"data.label, such as data.label={candidates[-1].name}.\n{describe_columns(records)}"
        )
    return min(candidates, key=lambda p: p.is_numeric).name


def _labels_by_content(
    free: list[Profile], is_table: bool, has_text: bool, graded: Container[Column]
) -> list[Profile]:
    rest = [p for p in free if not _text_meaning(p)]
    if not is_table and not has_text and len(rest) == len(free) and free:
        text = max(free, key=lambda p: (p.is_prose, not p.is_numeric, not p.repeats, p.mean_length))
        rest.remove(text)
    if len(rest) == 1:
        return rest
    rest = [p for p in rest if not p.is_id and not p.is_prose]
    if is_table:
        rest = [p for p in rest if not (p.name in graded or p.is_fractional)]
        rest = [p for p in rest if not names.is_rater(p.name)]
        few = [p for p in rest if not p.is_numeric or len(p.values) <= _FEW_VALUES]
        rest = few or [p for p in rest if p.repeats]
    varied = [p for p in rest if len(p.values) > 1] or rest
    return [p for p in varied if p.repeats] or varied


def _say_the_same(records: pd.DataFrame, columns: list[Profile]) -> bool:
    """Whether the columns are one labelling spelled in several ways, like a code and a name."""
    combinations = records[[p.name for p in columns]].drop_duplicates()
    return bool((combinations.nunique() == len(combinations)).all())
