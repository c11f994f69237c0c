"""What a comparison found, and how, in plain words."""

from math import comb

from wenbench.comparison.ranking import Comparison, Row
from wenbench.reporting.text import duration, listing, metric_value, title

_MOST_NAMED = 12


def verdict(comparison: Comparison) -> list[str]:
    """Which model is best, which can't be told from it, and which of those is cheapest."""
    best, *others = comparison.ranked
    metric = comparison.metric
    score = f"{title(metric)} {metric_value(metric, best.score)}% (95% interval {interval(best)})"
    warnings = [f"Warning about {best.name}: {flag}." for flag in best.entry.flags]
    if warnings and metric == "accuracy" and len(comparison.rows) > 1:
        warnings.append(
            "With unequal classes, rank by macro-F1: wenbench report DIR --metric macro_f1"
        )
    if len(comparison.rows) == 1:
        return [f"{best.name} has {score}. Nothing else was scored on these rows.", *warnings]
    if not others:
        tied = [row for row in comparison.rows[1:] if not row.differs]
        chosen = f"Best on validation: {best.name}, with test {score}."
        if best.entry.valid(metric) is None:
            chosen = f"Without validation scores no setting is best. {best.name} has {score}."
        return [chosen, *_ties(best, tied), *warnings]
    tied = [row for row in others if not row.differs]
    worse = [row for row in others if row.differs]
    really_worse = [f"Worse by more than chance: {named(worse)}."] if worse else []
    return [f"Best: {best.name}, with {score}.", *really_worse, *_ties(best, tied), *warnings]


def standing(row: Row, comparison: Comparison) -> str:
    if row.rival is None:
        return "best" if len(comparison.rows) > 1 else ""
    outcome = "tied" if not row.differs else "worse" if row.lead < 0 else "better"
    return outcome if row.rank else f"not chosen, {outcome}"


def interval(row: Row) -> str:
    return f"{100 * row.low:.2f} to {100 * row.high:.2f}"


def design(comparison: Comparison) -> str:
    """What the rows were scored on."""
    entry = comparison.rows[0].entry
    rows = f"{entry.runs[0].result['data']['n_test']:,} "
    rows += f"rows pooled from {entry.folds} folds" if entry.folds > 1 else "test rows"
    return rows if len(entry.by_test_set) == 1 else f"{len(entry.by_test_set)} draws of {rows}"


def method(comparison: Comparison) -> list[str]:
    """The tests that were used, and what they don't cover."""
    entries = [row.entry for row in comparison.rows]
    # A corpus's own note, such as that it is only a sample, goes wherever its scores do.
    notes = entries[0].runs[0].result["data"]["notes"]
    lines = [note for note in notes if note == entries[0].settings.get("data.note")]
    if len(entries) == 1:
        return lines
    parts = entries[0].parts
    if parts > 1:
        test, unseeded = "a paired t-test corrected for overlapping training sets", []
    else:
        test = "McNemar's exact test"
        if any(entry.varies_by_seed for entry in entries):
            test += ", or a paired t-test over rows and seeds where seeds differ"
        if comparison.metric != "accuracy":
            test = f"each row's share in {title(comparison.metric)}, weighed by {test}"
        unseeded = [entry for entry in entries if len(entry.runs) == 1]
    ranked = len(comparison.ranked)
    pairs = comb(ranked if parts == 1 < ranked else len(entries), 2)
    corrected = f", Holm-corrected over all {pairs:,} pairs" if pairs > 1 else ""
    lines.append(f"p is from {test}{corrected}; under 0.05 counts as a difference.")
    if ranked < len(entries):
        lines.append(
            "Each model is ranked by its setting that was best on validation. Its other settings "
            "are tested against that one, corrected over all pairs of rows."
        )
        if any(entry.valid(comparison.metric) is None for entry in entries):
            lines.append("Where there is no validation score, the first setting stands in.")
    if 1 < parts < 5:
        lines.append(
            f"Only large differences show over {parts} folds or draws. Use 10 to see more."
        )
    if unseeded:
        lines.append(
            "A row with one run is judged as that one fit. "
            "For networks and forests, add seed=0,1,2 to allow for the luck of training."
        )
    return lines


def _ties(best: Row, tied: list[Row]) -> list[str]:
    if not tied:
        return [f"Nothing is tied with the best, which took {duration(best.entry.seconds())} s."]
    cheapest = min([best, *tied], key=lambda row: row.entry.seconds())
    cost = f"{duration(cheapest.entry.seconds())} s"
    if cheapest is not best:
        cost += f" against {duration(best.entry.seconds())} s"
    return [
        f"Can't be told from the best on this data: {named(tied)}.",
        f"Cheapest of the best and those tied with it: {cheapest.name}, at {cost}.",
    ]


def named(rows: list[Row]) -> str:
    names = [row.name for row in rows]
    if len(names) > _MOST_NAMED + 2:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return listing(names)
