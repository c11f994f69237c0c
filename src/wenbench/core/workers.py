"""Worker processes that end with the process that started them."""

import os
import signal
import threading
import time
from contextlib import suppress


def end_with(parent_id: int) -> None:
    """In a worker: leave Ctrl-C to the parent, and exit once that is gone."""
    import psutil

    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
