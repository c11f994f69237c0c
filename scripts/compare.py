"""Set everything up, then compare six models on the bundled sample.

Arguments go to train.py, so `python scripts/compare.py data.path=news.csv` uses your own data.
"""

import sys

import environment

MODELS = "model=svm,nb,weighted_nb,cnn,cnn_attention,cnn_nlstm"

if __name__ == "__main__":
    environment.set_up()
    sys.exit(environment.run(environment.ROOT / "train.py", "-m", MODELS, *sys.argv[1:]))
