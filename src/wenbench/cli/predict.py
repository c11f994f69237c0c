"""`wenbench predict`: classify texts or a table's rows with a finished run."""

from __future__ import annotations

import argparse
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from wenbench.cli.options import add_answers, add_force, add_run
from wenbench.core.errors import UserError, need_whole
from wenbench.core.files import expanded
from wenbench.core.outputs import Destination, Input
from wenbench.results import OUTPUTS, RESULT_FILE

if TYPE_CHECKING:
    import pandas as pd

    from wenbench.data.unlabelled import Batch
    from wenbench.inference.classifier import Classifier
    from wenbench.inference.selection import Piece

log = logging.getLogger(__name__)

_STDIN = Path("-")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="without any, --input or stdin")
    parser.add_argument("--input", type=Path, help="one text a line, or a file that train reads")
    parser.add_argument("--output", type=Path, help="a CSV file to write, in place of printing")
    add_force(parser)
    parser.add_argument("--top", type=int, default=3, metavar="K", help="labels to give (3)")
    add_answers(parser)
    parser.add_argument("--select", type=int, metavar="N", help="only the N most worth labelling")
    unclear = parser.add_argument_group("for an ambiguous file, as data.KEY in training")
    unclear.add_argument("--text", action="append", metavar="COLUMN", help="may be repeated")
    unclear.add_argument("--label", metavar="COLUMN")
    unclear.add_argument("--encoding")
    unclear.add_argument("--delimiter")
    unclear.add_argument("--header", action=argparse.BooleanOptionalAction)
    unclear.add_argument("--sheet")
    unclear.add_argument("--decimal", choices=["point", "comma"])


def run(args: argparse.Namespace) -> None:
    _check(args)
    destination = args.output and _destination(args)
    import pandas as pd

    from wenbench.comparison.winner import load
    from wenbench.core.csv_files import csv_writer
    from wenbench.core.progress import track

    classifier = load(args.run, args.trust)
    classifier.check_threshold(args.threshold)
    labelled, rows, explained = [], 0, False
    with ExitStack() as stack:
        append = None
        if destination:
            stage = stack.enter_context(destination.writing())
            append = stack.enter_context(csv_writer(stage / args.output.name))
        batches = _batches(args, classifier)
        if append:
            batches = track(batches, "Batches")
        if args.select:
            batches = [_selected(batches, classifier, args.select)]
        for batch in batches:
            scores = classifier.scores(batch.inputs)
            answers = pd.DataFrame(classifier.answers(scores, args.top))
            given = answers
            if args.threshold is not None:
                given = pd.DataFrame(classifier.answers(scores, args.top, args.threshold))
                if append:
                    given["suggested"] = answers["predicted"]
            table = _as_shown(given, classifier.calibrated)
            if args.explain:
                table["explanation"] = [
                    "; ".join(f"{term} {amount:+.3g}" for term, amount in reasons)
                    for reasons in classifier.reasons(batch.inputs, scores)
                ]
            if append and args.select and classifier.schema.is_table:
                append(batch.records)  # training would take the model's answers for features
            elif append:
                append(_beside(batch.records, table))
            else:
                _print(table, batch.records)
            rows += len(table)
            explained |= args.explain and any(table["explanation"])
            if batch.labels is not None:
                answers["label"] = classifier.task.truth(batch.labels)
                labelled.append(answers[(batch.labels != "") & answers["predicted"].notna()])
        if not rows:
            raise UserError(f"{args.input or 'Standard input'} has nothing to classify.")
    if args.explain and not explained:
        log.warning("No reasons to show: the model knows none of these terms, or can't give any.")
    if args.output:
        print(f"Wrote {rows:,} rows to {args.output}")
    # Standard output carries one line a text and nothing else.
    with redirect_stdout(sys.stdout if args.output else sys.stderr):
        _show_metrics(classifier, labelled, args.threshold)


def _check(args: argparse.Namespace) -> None:
    need_whole("--top", args.top, 1)
    need_whole("--select", args.select, 1, None)
    if args.texts and args.input:
        raise UserError("Give either texts or --input, not both.")
    if len(args.texts) == 1 and os.path.isfile(args.texts[0]):  # noqa: PTH113 (Path fails on a long text)
        raise UserError(f"To classify what is in that file, write --input {args.texts[0]}")
    if not args.texts and not args.input and sys.stdin.isatty():
        raise UserError("Give the texts to classify, or --input FILE, or pipe them in.")
    if args.output:
        args.output = args.output.expanduser()
        if args.output.suffix.lower() != ".csv" or args.output.is_dir():
            raise UserError(
                f"--output writes a CSV file, so its name must end in .csv: {args.output}"
            )


def _destination(args: argparse.Namespace) -> Destination:
    """Where --output goes, once it is clear that it may. A run's own files count as inputs."""
    folder = args.output.parent
    inputs: list[Input] = []
    if (folder / RESULT_FILE).exists():
        inputs += [folder / name for name in OUTPUTS]
    if args.input not in (None, _STDIN):
        inputs.append(expanded(args.input))
    elif not args.texts:
        with suppress(OSError):
            inputs.append(sys.stdin.fileno())
    destination = Destination(folder, args.force, inputs)
    destination.check([args.output.name])
    return destination


def _batches(args: argparse.Namespace, classifier: Classifier) -> Iterable[Batch]:
    import pandas as pd

    from wenbench.data.spec import DataSpec
    from wenbench.data.unlabelled import Batch, read_for_prediction

    if args.texts:
        records = pd.DataFrame({"text": args.texts}, dtype=object)
        return [Batch(records, classifier.schema.prepare(args.texts), None)]
    spec = DataSpec(
        text=args.text and [_name_or_position(column) for column in args.text],
        label=args.label and _name_or_position(args.label),
        sheet=args.sheet and _name_or_position(args.sheet),
        **{key: getattr(args, key) for key in ("encoding", "delimiter", "header", "decimal")},
    )
    from_stdin = args.input in (None, _STDIN)
    return read_for_prediction(
        sys.stdin.buffer if from_stdin else args.input, classifier.schema, spec
    )


def _selected(batches: Iterable[Batch], classifier: Classifier, count: int) -> Batch:
    """With an empty column for the labels, if the pool has none."""
    from wenbench.data.unlabelled import Batch

    label = classifier.schema.label if isinstance(classifier.schema.label, str) else "label"

    def pieces() -> Iterator[Piece]:
        for batch in batches:
            lacks = batch.labels is None and label not in batch.records
            records = batch.records.assign(**{label: ""}) if lacks else batch.records
            yield records, batch.inputs, batch.labels

    chosen = classifier.select_from(pieces(), count)
    if chosen is None:
        raise UserError(
            "There is nothing to select: every row is blank or has a label already.\n"
            "If the wrong column was taken for the labels, name theirs with --label."
        )
    if (found := len(chosen.records)) < count:
        log.warning("Only %d to select: the other rows are labelled, blank or near-copies.", found)
    return Batch(chosen.records, chosen.inputs, None)


def _name_or_position(typed: str) -> str | int:
    return int(typed) if typed.isdecimal() else typed


def _as_shown(answers: pd.DataFrame, calibrated: bool) -> pd.DataFrame:
    from wenbench.evaluation.coverage import DECIMALS

    kind = "probability" if calibrated else "distance"
    table = answers.drop(columns="margin", errors="ignore")
    table = table.round({name: DECIMALS for name in table if str(name).startswith("confidence")})
    table = table.astype({name: float for name in table if name == "predicted_score"})
    return table.rename(columns=lambda name: name.replace("confidence", kind))


def _beside(records: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The input's columns, then ours. One of theirs with a name of ours gets a prefix."""
    while clashes := [name for name in records if name in table]:
        taken = [name for name in records if str(name).removeprefix("input_") in clashes]
        records = records.rename(columns={name: f"input_{name}" for name in taken})
    return records.join(table)


def _print(table: pd.DataFrame, records: pd.DataFrame) -> None:
    from wenbench.core.wording import one_line

    columns = [
        [f"{value:.4f}" if value == value else "" for value in column.tolist()]
        if column.dtype.kind == "f"
        else [cell if cell.isprintable() else one_line(cell) for cell in column.fillna("").tolist()]
        for frame in (table, records)
        for _, column in frame.items()
    ]
    sys.stdout.writelines("\t".join(cells) + "\n" for cells in zip(*columns, strict=True))


def _show_metrics(
    classifier: Classifier, labelled: list[pd.DataFrame], threshold: float | None
) -> None:
    if not any(map(len, labelled)):
        return
    import pandas as pd

    from wenbench.evaluation.coverage import Coverage
    from wenbench.reporting.terminal import say, show_metrics
    from wenbench.reporting.wording.coverage import coverage_sentence

    answers = pd.concat(labelled)
    show_metrics(classifier.task.metrics(answers, classifier.calibrated))
    if threshold is not None:
        say("These scores are of all the labelled rows, as if there were no threshold.")
        say(coverage_sentence(Coverage.at(threshold, answers)))
