"""Numbers as people read them, and users' text made harmless in each kind of output."""

import html
import re
from collections.abc import Iterable, Sequence
from functools import reduce

from wenbench.core.translation import N_, _
from wenbench.core.wording import one_line

# An underscore inside a word is not emphasis, so model names stay readable in the source.
_MARKDOWN = re.compile(r"[\\`*\[\]|]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
        "†": r"$\dagger$",
    }
)

_TITLES = {
    "accuracy": N_("accuracy"),
    "precision": N_("precision"),
    "recall": N_("recall"),
    "macro_precision": N_("macro precision"),
    "macro_recall": N_("macro recall"),
    "macro_f1": N_("macro-F1"),
    "weighted_f1": N_("weighted F1"),
    "kappa": N_("kappa"),
    "sensitivity": N_("sensitivity"),
    "specificity": N_("specificity"),
    "gap": N_("gap"),
    "score_mae": N_("score MAE"),
    "calibration_error": N_("calibration error"),
    "loss": N_("loss"),
    "f1": "F1",
    "mcc": "MCC",
    "roc_auc": "ROC-AUC",
}
_COEFFICIENTS = {"kappa", "mcc", "roc_auc", "score_mae"}


def markdown(text: object) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", html.escape(one_line(text), quote=False))
    return escaped.replace("~", "&#126;").replace("$", "&#36;")


def markdown_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(markdown, row)) + " |" for row in (header, *rows)]
    lines.insert(1, "|" + "---|" * len(header))
    return "\n".join(lines)


def latex(text: object) -> str:
    return one_line(text).translate(_LATEX)


def title(metric: str) -> str:
    return _(_TITLES[metric]) if metric in _TITLES else metric.replace("_", " ")


def metric_value(metric: str, value: float | None, spread: float | None = None) -> str:
    """A rate in percent or a coefficient as it is, with its standard deviation if it has one."""
    if value is None:
        return ""
    numbers = [value] if spread is None else [value, spread]
    return " ± ".join(f"{n:.3f}" if metric in _COEFFICIENTS else f"{100 * n:.2f}" for n in numbers)


def points(fraction: float | None) -> str:
    return "" if fraction is None else f"{100 * fraction:.2f}"


def bound(fraction: float | None) -> str:
    return _("unknown") if fraction == 1 else points(fraction)


def p_value(p: float | None) -> str:
    """Never rounded across 0.05."""
    if p is None:
        return ""
    return "<0.001" if p < 0.001 else f"{min(p, 0.049) if p < 0.05 else p:.3f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.{3 if seconds < 0.1 else 2 if seconds < 10 else 1}f}"


def file_size(size: float) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e5 else f"{size / 1e3:.1f} kB"


def listing(names: Sequence[str]) -> str:
    if len(names) < 2:
        return "".join(names)
    others = reduce(lambda names, name: _("{names}, {name}", names=names, name=name), names[:-1])
    return _("{names} and {name}", names=others, name=names[-1])


def sentences(each: Iterable[str]) -> str:
    """As one paragraph. Chinese has no space after a full stop."""
    return re.sub(r"(?<=。) ", "", " ".join(each))
