"""Time wenbench beside its peers, and print each benchmark as a Markdown table.

WENBENCH_CORPORA must name a folder of the corpora; docs/benchmarks.md lists them.
"""

import argparse
import os
import sys
from functools import partial

from wenbench.reporting.wording.text import markdown_table

from . import (
    busy,
    cross_validation,
    few_labels,
    labels,
    networks,
    others,
    parts,
    peers,
    requests_per_second,
    scale,
    serving,
    sizes,
    workflow,
)

BENCHMARKS = {
    "titles": peers.titles,
    "fudan": peers.fudan,
    "textbook": partial(peers.textbook, "cnn"),
    "textbook_bilstm": partial(peers.textbook, "bilstm"),
    "networks": partial(networks.cost, "data=thucnews_titles"),
    "tuning": networks.tuning,
    "folds": peers.folds,
    "cross_validation": cross_validation.cost,
    "tfidf": parts.tfidf,
    "near_copies": parts.near_copies,
    "kernel": parts.kernel,
    "convolution": parts.convolution,
    "cuda": partial(parts.convolution, "cuda"),
    "predict": serving.predict,
    "serve": requests_per_second.serve,
    "api": serving.api,
    "workflow": workflow.workflow,
    "commands": serving.commands,
    "models": others.models,
    "readers": others.readers,
    "bert": others.bert,
    "curves": few_labels.curves,
    "corpora": few_labels.corpora,
    "pretrained_ensemble": few_labels.pretrained_ensemble,
    "encoding": few_labels.encoding,
    "precision": few_labels.precision,
    "setfit": few_labels.setfit,
    "distilled": few_labels.distilled,
    "suspects": labels.suspects,
    "selection": labels.selection,
    "coverage": labels.coverage,
    "busy": busy.busy,
    "scale": scale.scale,
    "many_classes": sizes.many_classes,
    "many_categories": sizes.many_categories,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.benchmark", description=__doc__)
    parser.add_argument("names", nargs="+", choices=BENCHMARKS)
    names = parser.parse_args().names
    if "WENBENCH_CORPORA" not in os.environ:
        parser.error("set WENBENCH_CORPORA to the folder that holds the corpora")
    for name in names:
        rows = []
        for row in BENCHMARKS[name]():
            rows.append({k: f"{v:.2f}" if isinstance(v, float) else v for k, v in row.items()})
            print(*rows[-1].values(), file=sys.stderr)  # progress, since some take many minutes
        table = markdown_table(list(rows[0]), [list(row.values()) for row in rows])
        print(f"\n## {name}\n\n{table}", flush=True)


main()
