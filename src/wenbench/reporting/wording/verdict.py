"""Findings in plain words. Each sentence stands whole, so that it can be translated."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from wenbench.comparison.findings import LearningCurve, Mismatch
from wenbench.comparison.naming import spell
from wenbench.comparison.overall import FEWEST_CORPORA_TO_TEST, Overall
from wenbench.comparison.ranking import Comparison, Row
from wenbench.comparison.verdict import Remedy, Verdict
from wenbench.evaluation.significance import ALPHA
from wenbench.reporting.wording.text import duration, listing, metric_value, points, title

APART = "These runs differ in their test sets or training sizes, so they are not ranked together."
UNITS = (
    "Rates are in percent; ± is the standard deviation over what the runs column names first. "
    "Tied means not significantly different. Behind at most is how many points a row may be "
    "behind the truly best one, with 95% confidence."
)
_MOST_NAMED = 12


def verdict_lines(verdict: Verdict) -> list[str]:
    """Which model is best, how the others stand to it, and what is still open."""
    comparison = verdict.comparison
    best = comparison.rows[0]
    lines = [_best(comparison), *_rivals(verdict), *_unchosen(comparison)]
    if verdict.remedy:
        lines.extend(_remedy(verdict.remedy, best))
    if verdict.undecided and best.behind_at_most <= verdict.margin:
        lines.append(
            f"Meanwhile {best.name} is a safe choice: with 95% confidence it is at most "
            f"{points(best.behind_at_most)} points behind any other."
        )
    if cheaper := verdict.cheaper:
        bound, ours = points(cheaper.behind_at_most), duration(cheaper.entry.seconds())
        lines.append(
            f"Recommended as cheaper: {cheaper.name}, which takes {ours} s against "
            f"{duration(best.entry.seconds())} s and is at most {bound} points behind."
        )
    lines += [f"Warning about {best.name}: {flag}." for flag in best.entry.flags]
    unequal = best.entry.flags and not best.entry.outside and comparison.metric == "accuracy"
    if unequal and len(comparison.rows) > 1:
        lines.append(
            "With unequal classes, rank by macro-F1: wenbench report DIR --metric macro_f1"
        )
    return lines


def _best(comparison: Comparison) -> str:
    best, metric = comparison.rows[0], title(comparison.metric)
    name, score, reach = best.name, metric_value(comparison.metric, best.score), interval(best)
    if len(comparison.rows) == 1:
        return (
            f"{name} has {metric} {score}% (95% interval {reach}). "
            "Nothing else was scored on these rows."
        )
    if len(comparison.ranked) > 1:
        return f"Best: {name}, with {metric} {score}% (95% interval {reach})."
    if best.entry.valid(comparison.metric) is None:
        return (
            "Without validation scores no setting is best. "
            f"{name} has {metric} {score}% (95% interval {reach})."
        )
    return f"Best on validation: {name}, with test {metric} {score}% (95% interval {reach})."


def _rivals(verdict: Verdict) -> Iterator[str]:
    best, margin = verdict.comparison.rows[0], f"{100 * verdict.margin:g}"
    if verdict.worse:
        yield f"Significantly worse: {named(verdict.worse)}."
    if verdict.tied:
        yield f"Not significantly different from the best: {named(verdict.tied)}."
    if verdict.untested:
        old = [row for row in [best, *verdict.untested] if row.entry.untestable]
        yield (
            f"No test is possible for {named(old)}: wenbench 0.1 gave all folds one seed, whose "
            "luck can't be measured. Run the sweep again."
        )
    if verdict.close:
        yield f"Within the {margin}-point margin, with 95% confidence: {named(verdict.close)}."
    if verdict.undecided:
        name, bound = verdict.undecided[0].name, points(verdict.undecided[0].behind_at_most)
        yield (
            f"The data can't decide between {best.name} and {name}: {name} may be up to {bound} "
            f"points behind, which is more than the {margin}-point margin."
        )


def _unchosen(comparison: Comparison) -> Iterator[str]:
    others = [row for row in comparison.rows if not row.rank]
    if better := [row for row in others if row.standing == "better"]:
        yield f"Not chosen on validation, yet significantly better on test: {named(better)}."
    if len(comparison.ranked) > 1 and (tied := [row for row in others if row.standing == "tied"]):
        yield f"Not significantly different from their model's chosen setting: {named(tied)}."


def _remedy(remedy: Remedy, best: Row) -> Iterator[str]:
    entry, repeats = remedy.row.entry, remedy.repeats
    rows = f"{int(float(f'{remedy.more_rows:.2g}')):,}"
    if not remedy.more_rows:
        typed = f"{remedy.key}={','.join(map(str, range(repeats)))}"
        yield f"If the gap stays as it is, {repeats} repeats could decide: {typed}"
    elif repeats:
        yield (
            f"If the gap stays as it is, about {rows} more test rows and {repeats} seeds in all "
            "could decide."
        )
    elif entry.folds > 1:
        yield f"If the gap stays as it is, about {rows} more labelled rows could decide."
    else:
        yield f"If the gap stays as it is, about {rows} more test rows could decide."
    fixed = entry.train_size or entry.settings.get("split.time")
    if entry.folds == 1 and not (fixed or entry.outside or best.entry.outside):
        yield "Cross-validation would test every row that you have: split.folds=10"


def mismatch_line(mismatch: Mismatch) -> str:
    ours, theirs = named(mismatch.comparison.rows), named(mismatch.reference.rows)
    corpus = mismatch.comparison.entries[0].settings["data"]
    if mismatch.edited:
        return f"{corpus} has changed. To compare {ours} with {theirs}, run {ours} again."
    if not mismatch.settings:
        return f"{corpus} was split in two ways. To compare {ours} with {theirs}, run them again."
    typed = " ".join(
        f"{key}={','.join(map(spell, values))}" for key, values in mismatch.settings.items()
    )
    return f"To compare {ours} with {theirs} on {corpus}, run {ours} with {typed}"


def curve_heading(curve: LearningCurve) -> str:
    corpus, metric = curve.last.entry.settings["data"], title(curve.comparisons[0].metric)
    return f"Learning curve on {corpus}: {metric} by the number of labels"


def curve_lines(curve: LearningCurve) -> list[str]:
    last, before, metric = curve.last, curve.before, curve.comparisons[0].metric
    if before is None or curve.p_value is None:
        return []
    step = (
        f"From {before.entry.train_size:,} to {last.entry.train_size:,} labels, the "
        f"{title(metric)} of {last.name} went from {metric_value(metric, before.score)}% to "
        f"{metric_value(metric, last.score)}%."
    )
    if curve.p_value < ALPHA and last.score > before.score:
        return [step, "That is a significant gain, so more labels are likely to help."]
    return [step, "That is no significant gain, so the data doesn't show that more labels help."]


def conclusion(overall: Overall) -> list[str]:
    """Which model is best over several corpora, and how sure that is."""
    if not overall.complete:
        return ["No model was scored on every corpus, so none is best overall."]
    leader, *others = overall.complete
    name, count = leader.model, len(overall.comparisons)
    lines = [
        f"Best overall: {name}, with a mean gap to the best of {points(leader.mean_gap)} points "
        f"and a mean rank of {leader.mean_rank:.2f} over {count} corpora."
    ]
    corpora = zip(overall.comparisons, leader.rows, strict=True)
    if lost := [each.title for each, row in corpora if row and row.differs]:
        lines.append(f"It is significantly worse than the best on {listing(lost)}.")
    else:
        lines.append("On each corpus it is the best, or not significantly different from the best.")
    if close := [e.model for e in others if not any(row and row.differs for row in e.rows)]:
        lines.append(f"Not significantly worse than the best on any corpus: {listing(close)}.")
    if others and count < FEWEST_CORPORA_TO_TEST:
        lines.append(
            "This holds for these corpora only: "
            f"a test of which is better in general needs at least {FEWEST_CORPORA_TO_TEST}."
        )
    else:
        if worse := [each.model for each in others if each.differs]:
            lines.append(f"Significantly worse over the corpora: {listing(worse)}.")
        if tied := [each.model for each in others if not each.differs]:
            lines.append(f"Not significantly different from it over the corpora: {listing(tied)}.")
    if partial := [each.model for each in overall.standings if each.mean_gap is None]:
        lines.append(f"Not scored on every corpus, and so without a mean: {listing(partial)}.")
    return lines


def standing(row: Row, comparison: Comparison) -> str:
    if len(comparison.rows) == 1:
        return ""
    return row.standing if row.rank else f"not chosen, {row.standing}"


def interval(row: Row) -> str:
    return f"{points(row.low)} to {points(row.high)}"


def design(comparison: Comparison) -> str:
    """What the rows were scored on."""
    entry = max(comparison.entries, key=lambda entry: len(entry.by_repeat))
    rows, repeats = entry.runs[0].result["data"]["n_test"], len(entry.test_sets)
    if entry.train_size:
        return f"{rows:,} test rows, trained on {entry.train_size:,} labels"
    if entry.folds == 1:
        return f"{rows:,} test rows" if repeats == 1 else f"{repeats} draws of {rows:,} test rows"
    if repeats == 1:
        return f"{rows:,} rows pooled from {entry.folds} folds"
    if entry.repartitioned:
        return f"{rows:,} rows pooled from {entry.folds} folds, repeated {repeats} times"
    return f"{repeats} draws of {rows:,} rows pooled from {entry.folds} folds"


def named(rows: Sequence[Row]) -> str:
    names = [row.name for row in rows]
    if len(names) > _MOST_NAMED + 2:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return listing(names)


def heading(comparison: Comparison) -> str:
    return f"{comparison.title}: {design(comparison)}"


def flag_lines(comparison: Comparison) -> list[str]:
    flagged = defaultdict(list)
    for row in comparison.rows:
        flagged["; ".join(row.entry.flags)].append(row)
    return [f"{named(rows)}: {flags}." for flags, rows in flagged.items() if flags]
