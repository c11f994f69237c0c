"""What a threshold leaves answered, in words."""

import math

from wenbench.core.translation import _
from wenbench.evaluation.coverage import Coverage


def coverage_sentence(coverage: Coverage) -> str:
    threshold, share = f"{coverage.threshold:g}", _percent(coverage.share)
    if not coverage.answered:
        return _("At {threshold} and above, no text is answered.", threshold=threshold)
    if coverage.accuracy is None:
        return _(
            "At {threshold} and above, {n:,} of {rows:,} texts are answered: too few different "
            "ones to tell how many rightly.",
            threshold=threshold,
            n=coverage.answered,
            rows=coverage.rows,
        )
    return _(
        "At {threshold} and above, {share} of texts are answered, and {accuracy} of those rightly "
        "({right:,} of {n:,}).",
        threshold=threshold,
        share=share,
        accuracy=_percent(coverage.accuracy),
        right=coverage.right,
        n=coverage.answered,
    )


def _percent(share: float) -> str:
    """Never rounded to all or to none."""
    if 0.99 < share < 1:
        return f"{math.floor(1000 * share) / 10:g}%"
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"
