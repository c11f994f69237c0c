"""Train and compare classifiers. `python train.py --help` shows how."""

import sys

from wenbench.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]], program="python train.py"))
