"""From a label column's cells to classes, past all that only looks like one."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from wenbench.core.errors import UserError
from wenbench.core.translation import N_
from wenbench.core.wording import counted, listed, shown
from wenbench.data.cells.cleaning import clean_label
from wenbench.data.cells.names import Column, meaning
from wenbench.data.cells.numbers import is_missing, is_number
from wenbench.data.cells.spelling import NO_LABEL, respelled
from wenbench.data.columns import checks
from wenbench.data.columns.schema import clean_labels
from wenbench.data.decoding import read_document
from wenbench.data.formats.corpus import Corpus, Source
from wenbench.data.formats.reading import count_filled
from wenbench.data.sources.layout import SIDES, check_one_set

_TEST_FOLDER = re.compile(r"(?i)test(ing)?[ _-]?(set|data)?|predict|测试(集|数据|语料)")
# Marks that list labels, and marks that may just as well join a class to its parent.
_LISTING, _JOINING = re.compile(r"[|,;、]"), re.compile(r"[|,;、/+&# ]")
_TYPED = re.compile(r"(?i)[-+]?(0|[1-9]\d*)(\.\d+)?|true|false")
_LONGEST_HEADING = 100
_CATCH_ALL = ("其他", "其它", "other", "others", "misc")


def find_labels(
    corpus: Corpus, column: Column, stated: Collection[str]
) -> tuple[np.ndarray, dict[str, str]]:
    """Each row's class, "" where it has none, and the class list's name for each code.

    A class that is `stated` is a class, whatever it looks like.
    """
    labels = np.array(respelled(clean_labels(corpus.records[column])), object)
    _check_first_rows(labels, corpus)
    marks = _marks_of_no_label(set(labels[corpus.training_rows]), set(labels), corpus) - {*stated}
    if marks:
        corpus.notes.append(
            N_("Taken for no label, unless data.classes names it: {labels}", labels=listed(marks))
        )
        labels[[label in marks for label in labels]] = ""
    _leave_out_hidden(labels, corpus)
    if not stated:
        _check_stray_headers(labels, corpus)
        _check_one_each(labels, corpus.places)
    checks.check_class_count(labels, column)
    names = _class_names(corpus.class_list, set(labels) - {""}) if corpus.class_list else {}
    if corpus.class_list and names:
        labels = clean_labels(labels, names)
        checks.check_codes(labels, names, corpus.places, corpus.class_list.name)
        corpus.notes.append(N_("Class names are from {file}.", file=corpus.class_list.name))
    return labels, names


def _check_first_rows(labels: np.ndarray, corpus: Corpus) -> None:
    """A label that stands only on first rows is a header's, unless lone labels are common."""
    firsts = [source.rows.start for source in corpus.sources if source.may_have_header]
    firsts = [row for row in firsts if _could_be_header(corpus.records.iloc[row].tolist())]
    counts = Counter(labels)
    lone = sum(count == 1 for count in counts.values())
    for label, count in Counter(labels[firsts]).items():
        like_the_rest = is_number(label) and sum(map(is_number, counts)) > 1
        if label and counts[label] == count and lone < len(labels) / 15 and not like_the_rest:
            place = corpus.places[next(row for row in firsts if labels[row] == label)]
            raise UserError(
                f"{place} may be a header: only there is the label {shown(label)}.\n"
                "Set data.header=true if it is, or data.header=false if it is data."
            )


def _could_be_header(cells: list[str]) -> bool:
    return count_filled(cells) > 1 and max(map(len, cells)) <= _LONGEST_HEADING


def _check_stray_headers(labels: np.ndarray, corpus: Corpus) -> None:
    """A second row of headings, or that of a file which was pasted below another."""
    for label, count in Counter(labels).items():
        if count == 1 and meaning(label) == "label":
            row = int(np.argmax(labels == label))
            if any(meaning(cell) in ("title", "body") for cell in corpus.records.iloc[row]):
                raise UserError(
                    f"{corpus.places[row]} is another header: its label is {shown(label)}.\n"
                    "Remove the row, or name the classes to keep with data.classes."
                )


def _marks_of_no_label(trained: set[str], labels: set[str], corpus: Corpus) -> set[str]:
    marks = set(filter(NO_LABEL.fullmatch, labels))
    if any(s.part.path.is_dir() or isinstance(s.part.labels, str) for s in corpus.sources):
        marks |= set(filter(_TEST_FOLDER.fullmatch, labels))
    # NA and None are classes in some tasks, but not beside plain numbers or truth values.
    doubtful = {label for label in labels - marks if label and is_missing(label)}
    classes = trained - marks - doubtful - {""}
    if len(classes) > 1 and all(map(_TYPED.fullmatch, classes)):
        return marks | doubtful
    if len(words := classes - {"-1"}) > 1 and all(map(_has_letters, words)):
        marks |= {label for label in doubtful | labels & {"-1"} if not _has_letters(label)}
    if classes and not any(map(str.isascii, classes)):
        marks |= {label for label in doubtful if label.lower() in ("none", "n/a")}
    if kept := sorted(doubtful & trained - marks):
        corpus.notes.append(
            N_("Kept as a class, though it may mean no label: {labels}", labels=listed(kept))
        )
    return marks


def _has_letters(label: str) -> bool:
    return any(map(str.isalpha, label))


def _leave_out_hidden(labels: np.ndarray, corpus: Corpus) -> None:
    """Blank the labels of each held-out file that has only stand-ins for them."""
    trained = set(labels[corpus.training_rows]) - {""}
    for side in SIDES[1:]:
        labelled = []
        for source in (source for source in corpus.sources if source.part.side == side):
            if reason := _why_hidden(labels[source.rows], trained, source):
                corpus.notes.append(
                    N_("Left out {file}: {reason_phrase}.", file=source.name, reason_phrase=reason)
                )
                labels[source.rows] = ""
            else:
                labelled.append(source.part)
        check_one_set(side, [part.path for part in labelled if not isinstance(part.labels, str)])


def _why_hidden(labels: np.ndarray, trained: set[str], source: Source) -> str | None:
    filled = labels[labels != ""]
    found = set(filled)
    if not found:
        return N_("its rows are without a label")
    # A detector of one class is rightly tested on others, and a class's own file has one label.
    if len(trained) < 2 or isinstance(source.part.labels, str):
        return None
    # Contests write -1 or 0 for the answers that they keep back.
    stand_in = found <= {"-1", "0"} and len(filled) >= 20
    if len(found) == 1 and (stand_in or not found & trained):
        return N_("every label is {label}, so the true ones are hidden", label=shown(filled[0]))
    if len(found) == len(filled) >= 10 and len(found & trained) < len(found) / 2:
        return N_("it has ids or texts where the labels would be")
    if not found & trained:
        raise UserError(
            f"{source.name} has the labels {listed(sorted(found), 3)}, and the training set has "
            f"{listed(sorted(trained), 3)}.\nGive both the same columns and the same labels."
        )
    return None


def _check_one_each(labels: np.ndarray, places: Sequence[str]) -> None:
    """体育|娱乐 is two labels, since 娱乐 is a class itself. 体育/足球 is one."""

    def parts(label: str, marks: re.Pattern[str]) -> list[str]:
        return [name for part in marks.split(label) if (name := part.strip(" []{}'\""))]

    listings = {label: parts(label, _LISTING) for label in dict.fromkeys(labels)}
    alone = {each[0] for each in listings.values() if len(each) == 1}
    # Any parent may have a child called "other".
    leading = {e[0] for e in listings.values() if e and e[0].lower() not in _CATCH_ALL}
    for label, listing in listings.items():
        joined = set(parts(label, _JOINING))
        all_classes = len(joined) > 1 and joined <= leading
        in_list = (
            len(listing) > 1 and (label[0] == "[" or listing[1] in alone) and listing[0] in alone
        )
        if all_classes or in_list or leading & {*listing[1:]} - {*listing[:1]}:
            rows = np.flatnonzero(labels == label)
            raise UserError(
                f"{places[rows[0]]} has several labels: {shown(label)} "
                f"({counted(len(rows), 'row')}). wenbench takes one label a text.\n"
                "Keep one on each row, or name the classes to keep with data.classes."
            )


def _class_names(path: Path, labels: set[str]) -> dict[str, str]:
    """Names for the codes among `labels`. A line is a name, or a code and a name."""
    lines = [line.strip() for line in read_document(path).splitlines() if line.strip()]
    pairs = [re.split(r"\s*[\t,:]\s*|\s+", line, maxsplit=1) for line in lines]
    if all(len(pair) == 2 for pair in pairs):
        for code, name in ((0, 1), (1, 0)):
            names = {clean_label(pair[code]): clean_label(pair[name]) for pair in pairs}
            if labels & names.keys() and all(re.search(r"\d", key) for key in names):
                return names
    if sum(map(str.isdecimal, labels)) * 2 <= len(labels) or labels <= set(lines):
        return {}
    if not labels & {"0", str(len(lines))}:
        raise UserError(
            f"{path.name} has {counted(len(lines), 'name')} and no label is 0 or {len(lines)}, so "
            "they may count from 0 or from 1.\nPut each name's number before it in "
            f"{path.name}, as in: 1 {shown(lines[0])}"
        )
    first = int("0" not in labels)
    return {str(number): clean_label(line) for number, line in enumerate(lines, first)}
