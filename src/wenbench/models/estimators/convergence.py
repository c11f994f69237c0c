"""A line in the log in place of scikit-learn's ConvergenceWarning."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock
from typing import Any


class _Watch:
    """Warning filters belong to the process, so fits on several threads share one change."""

    def __init__(self) -> None:
        self._lock, self._undo = Lock(), ExitStack()
        self._fits = self._warnings = 0

    @contextmanager
    def __call__(self, say: Callable[[str], None]) -> Iterator[None]:
        with self._lock:
            if not self._fits:
                self._undo.enter_context(warnings.catch_warnings())
                self._show, warnings.showwarning = warnings.showwarning, self._count_or_show
            self._fits += 1
            before = self._warnings
        try:
            yield
        finally:
            with self._lock:
                self._fits -= 1
                if not self._fits:
                    self._undo.close()
        if self._warnings > before:
            say(
                "The solver reached its limit of steps before it converged. A lower model.C or a "
                "higher model.max_iter, where the model has them, lets it finish."
            )

    def _count_or_show(
        self, message: Any, category: type[Warning], *rest: Any, **named: Any
    ) -> None:
        if category.__name__ == "ConvergenceWarning":
            self._warnings += 1
        else:
            self._show(message, category, *rest, **named)


watching_convergence = _Watch()
