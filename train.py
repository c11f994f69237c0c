"""Train and compare classifiers. `python train.py --help` shows how."""

import sys

try:
    from wenbench.cli.main import main
except ModuleNotFoundError:
    sys.exit("wenbench is not installed in this Python. Activate .venv, or run: pip install -e .")

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]], program="python train.py"))
