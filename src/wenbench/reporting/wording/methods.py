"""How a comparison was made, as a paragraph for a thesis, and what it doesn't cover."""

from collections.abc import Iterator, Sequence
from math import comb

from wenbench.comparison.overall import Overall
from wenbench.comparison.ranking import Comparison
from wenbench.comparison.verdict import Verdict
from wenbench.core.translation import _, retold
from wenbench.reporting.wording.text import sentences, title

# By the words with which the sentences below cite them.
_REFERENCES = {
    "Bouckaert and Frank, 2004": "Bouckaert, R. R. and Frank, E. (2004). Evaluating the "
    "replicability of significance tests for comparing learning algorithms. PAKDD 2004, 3–12.",
    "Clark, 1973": "Clark, H. H. (1973). The language-as-fixed-effect fallacy: a critique of "
    "language statistics in psychological research. Journal of Verbal Learning and Verbal "
    "Behavior, 12, 335–359.",
    "Demšar, 2006": "Demšar, J. (2006). Statistical comparisons of classifiers over multiple data "
    "sets. Journal of Machine Learning Research, 7, 1–30.",
    "Holm, 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics, 6, 65–70.",
    "Hsu, 1984": "Hsu, J. C. (1984). Constrained simultaneous confidence intervals for multiple "
    "comparisons with the best. The Annals of Statistics, 12, 1136–1144.",
    "Kish, 1965": "Kish, L. (1965). Survey Sampling. Wiley.",
    "McNemar, 1947": "McNemar, Q. (1947). Note on the sampling error of the difference between "
    "correlated proportions or percentages. Psychometrika, 12, 153–157.",
    "Nadeau and Bengio, 2003": "Nadeau, C. and Bengio, Y. (2003). Inference for the "
    "generalization error. Machine Learning, 52, 239–281.",
    "Smyth, 2004": "Smyth, G. K. (2004). Linear models and empirical Bayes methods for assessing "
    "differential expression in microarray experiments. Statistical Applications in Genetics and "
    "Molecular Biology, 3(1), article 3.",
    "Wilson, 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and "
    "statistical inference. Journal of the American Statistical Association, 22, 209–212.",
}


def methods_paragraph(comparison: Comparison) -> str:
    lines = [*_design(comparison)]
    if len(comparison.ranked) < len(comparison.rows):
        lines.append(_("Each model was ranked by its setting with the best validation score."))
    if len(comparison.rows) > 1:
        lines += [*test_sentences(comparison), *_details(comparison)]
    intervals = _(
        "The 95% interval of a score is Wilson's (Wilson, 1927), for the effective number of rows."
    )
    return sentences([*lines, intervals])


def overall_paragraph(overall: Overall) -> str:
    means = _(
        "Gaps to the best and ranks are among the models that were scored on every corpus, and are "
        "averaged over the corpora (Demšar, 2006). Behind at most is the largest on any corpus."
    )
    if all(each.p_value is None for each in overall.standings):
        return means
    test = _(
        "p is from Wilcoxon's signed-rank test over the corpora, against the first model, "
        "with Holm's correction over all pairs (Holm, 1979)."
    )
    return sentences([means, test])


def baseline_note(verdict: Verdict) -> str:
    return _(
        "Against the baseline {name}, in points, by the same test. Here Holm's correction covers "
        "only these comparisons, which is valid if the baseline was chosen before the results.",
        name=verdict.against_baseline[0].baseline.name,
    )


def references(paragraphs: Sequence[str]) -> list[str]:
    return [full for cited, full in _REFERENCES.items() if any(cited in p for p in paragraphs)]


def test_sentences(comparison: Comparison) -> Iterator[str]:
    """The test that p comes from."""
    if (pairs := comb(len(comparison.rows), 2)) == 0:
        return
    if comparison.entries[0].parts > 1:
        yield _(
            "Each pair of models was compared by the corrected resampled t-test (Nadeau and "
            "Bengio, 2003; Bouckaert and Frank, 2004)."
        )
    elif _seeds_count(comparison):
        yield _(
            "Each pair of models was compared by the min F' test (Clark, 1973), which treats both "
            "test rows and seeds as random."
        )
    elif _lone_draw(comparison):
        yield _(
            "Each pair of models was compared by a paired z-test over the test rows, with a term "
            "for the training set (Nadeau and Bengio, 2003)."
        )
    else:
        yield _("Each pair of models was compared by McNemar's exact test (McNemar, 1947).")
    if pairs > 1:
        yield _(
            "The two-sided p-values were corrected over all {pairs:,} pairs by Holm's method "
            "(Holm, 1979), and p < 0.05 counts as significant.",
            pairs=pairs,
        )
    else:
        yield _("A two-sided p < 0.05 counts as significant.")


def caveats(comparison: Comparison) -> Iterator[str]:
    """What the tests don't cover."""
    entries = [entry for entry in comparison.entries if not entry.outside]
    first = entries[0]
    # A corpus's own note, such as that it is only a sample, goes wherever its scores do.
    notes = first.runs[0].result["data"]["notes"]
    yield from (retold(note) for note in notes if note == first.runs[0].setting("data.note"))
    giveaways = (run.result["data"].get("giveaways") for entry in entries for run in entry.runs)
    yield from map(retold, next(filter(None, giveaways), []))
    if len(comparison.rows) == 1:
        return
    if len(comparison.ranked) < len(comparison.rows):
        yield _(
            "Each model is ranked by its setting that was best on validation, and its other "
            "settings are tested against that one."
        )
        if any(entry.valid(comparison.metric) is None for entry in entries):
            yield _("Where there is no validation score, the first setting stands in.")
    if 1 < first.parts < 5:
        yield _(
            "Only large differences show over {n} folds or draws. Use 10 to see more.",
            n=first.parts,
        )
    if _lone_draw(comparison):
        yield _("Only large differences show on one draw of the training set. Add seed=0,1,2.")
    elif first.folds == 1 and any(len({run.repeat[0] for run in e.runs}) == 1 for e in entries):
        yield _(
            "A row with one seed is judged as that seed trained it. "
            "For networks and forests, add seed=0,1,2 to allow for the luck of training."
        )


def _design(comparison: Comparison) -> Iterator[str]:
    entry = max(comparison.entries, key=lambda entry: len(entry.by_repeat))
    metric, folds, repeats = title(comparison.metric), entry.folds, len(entry.by_repeat)
    rows = entry.runs[0].result["data"]["n_test"]
    if folds > 1:
        yield _(
            "Models were evaluated by {folds}-fold cross-validation on {rows:,} rows, and "
            "{metric} was computed from the pooled predictions.",
            folds=folds,
            rows=rows,
            metric=metric,
        )
    else:
        yield _(
            "Models were evaluated by {metric} on a held-out test set of {rows:,} rows.",
            metric=metric,
            rows=rows,
        )
    if entry.train_size:
        yield _(
            "All were trained on the same {size:,} labels, validation rows included.",
            size=entry.train_size,
        )
    if repeats > 1 and entry.repartitioned:
        yield _("Scores are means over {n} repeats, each on a new partition into folds.", n=repeats)
    elif repeats > 1 and entry.train_size:
        yield _("Scores are means over {n} draws of the training set.", n=repeats)
    elif repeats > 1:
        yield _("Scores are means over {n} random draws of the data.", n=repeats)
    seeds = max(len(runs) for each in comparison.entries for runs in each.by_repeat.values())
    if seeds > 1:
        yield _("A model's score is its mean over up to {n} seeds.", n=seeds)
    if len({len(each.by_repeat) for each in comparison.entries}) > 1:
        yield _(
            "Some models had fewer repeats: the variance of a difference then came from the shared "
            "repeats, plus the square of the amount by which the other repeats moved it."
        )


def _details(comparison: Comparison) -> Iterator[str]:
    first = comparison.entries[0]
    if _seeds_count(comparison):
        yield _(
            "The variance over seeds was included, moderated across models (Smyth, 2004) but never "
            "below its observed value."
        )
    if _lone_draw(comparison):
        yield _(
            "With one draw of the training set, the variance over test rows was multiplied by "
            "1 + n_test/n_train (after Nadeau and Bengio, 2003)."
        )
    if first.parts > 1 or _seeds_count(comparison) or _lone_draw(comparison):
        yield _(
            "A difference also had to pass McNemar's exact test (McNemar, 1947) on the pooled "
            "rows, and the larger p-value is reported."
        )
    if comparison.metric != "accuracy":
        yield _("Each row's share in a difference of macro-F1 was found by the delta method.")
    if comparison.metric != "accuracy" or first.runs[0].predictions["group"].duplicated().any():
        yield _(
            "Rows of one group, such as copies of a text, counted as one observation, and unequal "
            "observations by their effective number (Kish, 1965)."
        )
    yield _(
        "How far each model may be behind the best was bounded, with 95% confidence for all at "
        "once, by multiple comparisons with the best (Hsu, 1984) with Bonferroni quantiles."
    )


def _seeds_count(comparison: Comparison) -> bool:
    by_draw = any(each.shared.draws.expected for each in comparison.tests.differences.values())
    return by_draw or any(entry.varies_by_seed for entry in comparison.entries)


def _lone_draw(comparison: Comparison) -> bool:
    return any(entry.train_size and len(entry.by_repeat) == 1 for entry in comparison.entries)
