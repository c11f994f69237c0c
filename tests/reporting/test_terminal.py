import statistics

from rich.cells import cell_len

from wenbench.reporting.terminal import show_run
from wenbench.results import read_result


def test_columns_line_up_under_chinese_labels(make_run, capsys):
    show_run(read_result(make_run(labels=("体育", "IT", "财经与证券"))))
    lines = [line.rstrip() for line in capsys.readouterr().out.splitlines()]
    classes = [line for line in lines if line.endswith(" 200")]
    assert len(classes) == 3
    assert len({cell_len(line) for line in classes}) == 1


def test_labels_stay_text(make_run, capsys):
    show_run(read_result(make_run(labels=("[red]a[/red]", ":smile:", "b\x1b[2J"))))
    out = capsys.readouterr().out
    assert "[red]a[/red]" in out and ":smile:" in out and "\x1b" not in out


def test_shows_binary_metrics_the_folds_spread_and_warnings(make_run, capsys):
    flags = ["no better than majority"]
    result = read_result(make_run(labels=("I", "M"), folds=5, flags=flags, approximate=True))
    show_run(result)
    out = capsys.readouterr().out
    spread = statistics.stdev(fold["accuracy"] for fold in result["folds"])
    (accuracy,) = (line for line in out.splitlines() if line.startswith("accuracy"))
    pooled = result["metrics"]["test"]["accuracy"]
    assert accuracy.split()[2:] == [f"{100 * pooled:.2f}", f"{100 * spread:.2f}"]
    for words in ("specificity", "recall of M", "(approximate)", *flags):
        assert words in out
