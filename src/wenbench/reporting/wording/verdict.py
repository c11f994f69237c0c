"""One comparison's verdict in plain words. Each sentence stands whole, to be translated."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from wenbench.comparison.ranking import Comparison, Row
from wenbench.comparison.verdict import Remedy, Verdict
from wenbench.core.translation import N_, _, semicolons
from wenbench.reporting.wording.text import duration, listing, metric_value, points, title

UNITS = N_(
    "Rates are in percent; ± is the standard deviation over what the runs column names first. "
    "Tied means not significantly different. Behind at most is how many points a row may be "
    "behind the truly best one, with 95% confidence."
)
_STANDINGS = {"best": N_("best"), "tied": N_("tied"), "worse": N_("worse"), "better": N_("better")}
_MOST_NAMED = 12


def verdict_lines(verdict: Verdict) -> list[str]:
    """Which model is best, how the others stand to it, and what is still open."""
    comparison = verdict.comparison
    best = comparison.rows[0]
    lines = [_best(comparison), *_rivals(verdict), *_unchosen(comparison)]
    if verdict.remedy:
        lines.extend(_remedy(verdict.remedy, best))
    return [*lines, *_advice(verdict)]


def _best(comparison: Comparison) -> str:
    best = comparison.rows[0]
    if len(comparison.rows) == 1:
        line = N_(
            "{name} has {metric} {score}% (95% interval {interval}). "
            "Nothing else was scored on these rows."
        )
    elif len(comparison.ranked) > 1:
        line = N_("Best: {name}, with {metric} {score}% (95% interval {interval}).")
    elif best.entry.valid(comparison.metric) is None:
        line = N_(
            "Without validation scores no setting is best. "
            "{name} has {metric} {score}% (95% interval {interval})."
        )
    else:
        line = N_(
            "Best on validation: {name}, with test {metric} {score}% (95% interval {interval})."
        )
    metric, score = title(comparison.metric), metric_value(comparison.metric, best.score)
    return _(line, name=best.name, metric=metric, score=score, interval=interval(best))


def _rivals(verdict: Verdict) -> Iterator[str]:
    best, margin = verdict.comparison.rows[0], f"{100 * verdict.margin:g}"
    if verdict.worse:
        yield _("Significantly worse: {names}.", names=named(verdict.worse))
    if verdict.tied:
        yield _("Not significantly different from the best: {names}.", names=named(verdict.tied))
    if verdict.untested:
        yield _(
            "No test is possible for {names}: wenbench 0.1 gave all folds one seed, whose "
            "luck can't be measured. Run the sweep again.",
            names=named([row for row in [best, *verdict.untested] if row.entry.untestable]),
        )
    if verdict.close:
        line = N_("Within the {margin}-point margin, with 95% confidence: {names}.")
        yield _(line, margin=margin, names=named(verdict.close))
    if verdict.undecided:
        yield _(
            "The data can't decide between {best} and {name}: {name} may be up to {bound} "
            "points behind, which is more than the {margin}-point margin.",
            best=best.name,
            name=verdict.undecided[0].name,
            bound=points(verdict.undecided[0].behind_at_most),
            margin=margin,
        )


def _unchosen(comparison: Comparison) -> Iterator[str]:
    others = [row for row in comparison.rows if not row.rank]
    if better := [row for row in others if row.standing == "better"]:
        line = N_("Not chosen on validation, yet significantly better on test: {names}.")
        yield _(line, names=named(better))
    if len(comparison.ranked) > 1 and (tied := [row for row in others if row.standing == "tied"]):
        line = N_("Not significantly different from their model's chosen setting: {names}.")
        yield _(line, names=named(tied))


def _remedy(remedy: Remedy, best: Row) -> Iterator[str]:
    entry, repeats = remedy.row.entry, remedy.repeats
    if not remedy.more_rows:
        line = N_("If the gap stays as it is, {repeats} repeats could decide: {typed}")
    elif repeats:
        line = N_(
            "If the gap stays as it is, about {rows:,} more test rows and {repeats} seeds in all "
            "could decide."
        )
    elif entry.folds > 1:
        line = N_("If the gap stays as it is, about {rows:,} more labelled rows could decide.")
    else:
        line = N_("If the gap stays as it is, about {rows:,} more test rows could decide.")
    typed = f"{remedy.key}={','.join(map(str, range(repeats)))}"
    yield _(line, rows=int(float(f"{remedy.more_rows:.2g}")), repeats=repeats, typed=typed)
    fixed = entry.train_size or entry.settings.get("split.time")
    if entry.folds == 1 and not (fixed or entry.outside or best.entry.outside):
        yield _("Cross-validation would test every row that you have: split.folds=10")


def _advice(verdict: Verdict) -> Iterator[str]:
    comparison, best = verdict.comparison, verdict.comparison.rows[0]
    if verdict.undecided and best.behind_at_most <= verdict.margin:
        yield _(
            "Meanwhile {name} is a safe choice: with 95% confidence it is at most "
            "{bound} points behind any other.",
            name=best.name,
            bound=points(best.behind_at_most),
        )
    if cheaper := verdict.cheaper:
        yield _(
            "Recommended as cheaper: {name}, which takes {seconds} s against "
            "{best_seconds} s and is at most {bound} points behind.",
            name=cheaper.name,
            seconds=duration(cheaper.entry.seconds()),
            best_seconds=duration(best.entry.seconds()),
            bound=points(cheaper.behind_at_most),
        )
    for flag in best.entry.flags:
        yield _("Warning about {name}: {flag}.", name=best.name, flag=flag)
    unequal = best.entry.flags and not best.entry.outside and comparison.metric == "accuracy"
    if unequal and len(comparison.rows) > 1:
        yield _("With unequal classes, rank by macro-F1: wenbench report DIR --metric macro_f1")


def standing(row: Row, comparison: Comparison) -> str:
    if len(comparison.rows) == 1:
        return ""
    word = _(_STANDINGS[row.standing])
    return word if row.rank else _("not chosen, {standing}", standing=word)


def interval(row: Row) -> str:
    return _("{low} to {high}", low=points(row.low), high=points(row.high))


def design(comparison: Comparison) -> str:
    """What the rows were scored on."""
    entry = max(comparison.entries, key=lambda entry: len(entry.by_repeat))
    rows, repeats = entry.runs[0].result["data"]["n_test"], len(entry.test_sets)
    if entry.train_size:
        words = N_("{rows:,} test rows, trained on {size:,} labels")
    elif entry.folds == 1 and repeats == 1:
        words = N_("{rows:,} test rows")
    elif entry.folds == 1:
        words = N_("{repeats} draws of {rows:,} test rows")
    elif repeats == 1:
        words = N_("{rows:,} rows pooled from {folds} folds")
    elif entry.repartitioned:
        words = N_("{rows:,} rows pooled from {folds} folds, repeated {repeats} times")
    else:
        words = N_("{repeats} draws of {rows:,} rows pooled from {folds} folds")
    return _(words, rows=rows, repeats=repeats, folds=entry.folds, size=entry.train_size)


def named(rows: Sequence[Row]) -> str:
    names = [row.name for row in rows]
    if len(names) > _MOST_NAMED + 2:
        names[_MOST_NAMED:] = [_("{n} more", n=len(names) - _MOST_NAMED)]
    return listing(names)


def heading(comparison: Comparison) -> str:
    return _("{corpus}: {design}", corpus=comparison.title, design=design(comparison))


def flag_lines(comparison: Comparison) -> list[str]:
    flagged = defaultdict(list)
    for row in comparison.rows:
        flagged[semicolons(row.entry.flags)].append(row)
    flagged.pop("", None)
    return [_("{names}: {flags}.", names=named(r), flags=flags) for flags, r in flagged.items()]
