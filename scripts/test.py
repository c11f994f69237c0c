"""Set everything up, then run the tests. Arguments go to pytest."""

import os
import sys

import environment

if __name__ == "__main__":
    environment.set_up("test")
    # The tests are small, so a worker for each core beats threads within one.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    workers = ["--numprocesses=auto", "--maxprocesses=4"]
    sys.exit(environment.run("-m", "pytest", *workers, *sys.argv[1:], cwd=environment.ROOT))
