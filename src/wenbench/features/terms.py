"""Term features, as a file in conf/features describes them."""

from dataclasses import dataclass, fields
from typing import Any

from wenbench.features.counting.counts import Counting, TermCounter
from wenbench.features.counting.weights import TermWeighter, Weighting


@dataclass(eq=False, repr=False, kw_only=True)
class Terms(Weighting, Counting):
    def stages(self, seed: int = 0) -> tuple[TermCounter, TermWeighter]:
        counter = TermCounter(**self._settings(Counting))
        counter.check()
        if self.tokenizer and self.words:
            # Loaded before the clock starts, or a sweep's first model would pay for all of them.
            self.tokenizer.engine()
        return counter, TermWeighter(**self._settings(Weighting))

    def ignored_settings(self) -> set[str]:
        """Those that have no effect beside the others."""
        ignored = {"cache"}
        if self.weighting in ("counts", "presence"):
            ignored.add("sublinear")
        if self.vocabulary is not None:
            ignored |= {"words", "chars", "min_count", "max_terms"}
        elif self.tokenizer and not self.words:
            ignored |= self.tokenizer.ignored_settings("char")
        return ignored

    def _settings(self, group: type[Counting | Weighting]) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(group)}
