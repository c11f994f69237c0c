"""What follows from several comparisons together, in plain words."""

from collections.abc import Iterator

from wenbench.comparison.findings import LearningCurve, Mismatch
from wenbench.comparison.naming import spell
from wenbench.comparison.overall import FEWEST_CORPORA_TO_TEST, Overall
from wenbench.core.translation import N_, _
from wenbench.evaluation.significance import ALPHA
from wenbench.reporting.wording.text import listing, metric_value, points, title
from wenbench.reporting.wording.verdict import named

APART = N_(
    "These runs differ in their test sets or training sizes, so they are not ranked together."
)


def mismatch_line(mismatch: Mismatch) -> str:
    if mismatch.edited:
        line = N_("{corpus} has changed. To compare {ours} with {theirs}, run {ours} again.")
    elif not mismatch.settings:
        line = N_(
            "{corpus} was split in two ways. To compare {ours} with {theirs}, run them again."
        )
    else:
        line = N_("To compare {ours} with {theirs} on {corpus}, run {ours} with {typed}")
    settings = mismatch.settings.items()
    return _(
        line,
        corpus=mismatch.comparison.entries[0].settings["data"],
        ours=named(mismatch.comparison.rows),
        theirs=named(mismatch.reference.rows),
        typed=" ".join(f"{key}={','.join(map(spell, values))}" for key, values in settings),
    )


def curve_heading(curve: LearningCurve) -> str:
    return _(
        "Learning curve on {corpus}: {metric} by the number of labels",
        corpus=curve.last.entry.settings["data"],
        metric=title(curve.comparisons[0].metric),
    )


def curve_lines(curve: LearningCurve) -> list[str]:
    last, before, metric = curve.last, curve.before, curve.comparisons[0].metric
    if before is None or curve.p_value is None:
        return []
    step = _(
        "From {fewer:,} to {more:,} labels, the {metric} of {name} went from {before}% to "
        "{after}%.",
        fewer=before.entry.train_size,
        more=last.entry.train_size,
        metric=title(metric),
        name=last.name,
        before=metric_value(metric, before.score),
        after=metric_value(metric, last.score),
    )
    if curve.p_value < ALPHA and last.score > before.score:
        return [step, _("That is a significant gain, so more labels are likely to help.")]
    return [step, _("That is no significant gain, so the data doesn't show that more labels help.")]


def conclusion(overall: Overall) -> list[str]:
    """Which model is best over several corpora, and how sure that is."""
    if not overall.complete:
        return [_("No model was scored on every corpus, so none is best overall.")]
    leader, *others = overall.complete
    best = _(
        "Best overall: {name}, with a mean gap to the best of {gap} points "
        "and a mean rank of {rank:.2f} over {n} corpora.",
        name=leader.model,
        gap=points(leader.mean_gap),
        rank=leader.mean_rank,
        n=len(overall.comparisons),
    )
    lines = [best, *_on_each_corpus(overall)]
    if others and len(overall.comparisons) < FEWEST_CORPORA_TO_TEST:
        line = N_(
            "This holds for these corpora only: "
            "a test of which is better in general needs at least {n}."
        )
        lines.append(_(line, n=FEWEST_CORPORA_TO_TEST))
    else:
        if worse := listing([each.model for each in others if each.differs]):
            lines.append(_("Significantly worse over the corpora: {names}.", names=worse))
        if tied := listing([each.model for each in others if not each.differs]):
            line = N_("Not significantly different from it over the corpora: {names}.")
            lines.append(_(line, names=tied))
    if some := listing([each.model for each in overall.standings if each.mean_gap is None]):
        lines.append(_("Not scored on every corpus, and so without a mean: {names}.", names=some))
    return lines


def _on_each_corpus(overall: Overall) -> Iterator[str]:
    leader, *others = overall.complete
    corpora = zip(overall.comparisons, leader.rows, strict=True)
    if lost := listing([each.title for each, row in corpora if row and row.differs]):
        yield _("It is significantly worse than the best on {corpora}.", corpora=lost)
    else:
        yield _("On each corpus it is the best, or not significantly different from the best.")
    if close := listing([e.model for e in others if not any(r and r.differs for r in e.rows)]):
        yield _("Not significantly worse than the best on any corpus: {names}.", names=close)
