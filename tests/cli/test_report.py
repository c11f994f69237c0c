import csv

import pytest


def test_compares_runs_that_were_made_apart(wenbench, small_corpus, tmp_path):
    for model in ("nb", "majority"):
        arguments = (f"model={model}", f"data.path={small_corpus}", f"hydra.run.dir={model}")
        wenbench("train", *arguments).succeeded()
    done = wenbench("report", "nb", "majority", "--output", "比较", "--metric", "macro_f1")
    done.succeeded()
    assert "Best: nb, with macro-F1" in done.out and "predicts one class only" in done.out
    with (tmp_path / "比较" / "leaderboard.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["verdict"] for row in csv.DictReader(file)] == ["best", "worse"]
    assert "Top terms" in (tmp_path / "比较" / "report.html").read_text(encoding="utf-8")


def test_saves_figures_as_pdf(wenbench, tmp_path):
    rows = [f"{label}\t{label} text {n}" for label in ("sport", "money") for n in range(20)]
    (tmp_path / "english.tsv").write_text("\n".join(["label\ttext", *rows]), encoding="utf-8")
    wenbench("train", "model=nb", "data.path=english.tsv", "hydra.run.dir=run").succeeded()
    wenbench("report", "run", "--figures", "pdf").succeeded()
    assert (
        (tmp_path / "run" / "figures" / "english_confusion_nb.pdf").read_bytes().startswith(b"%PDF")
    )


@pytest.mark.parametrize(("folder", "cause"), [("absent", "not a folder"), (".", "holds no runs")])
def test_a_folder_without_runs_is_refused(wenbench, folder, cause):
    wenbench("report", folder).refused(cause)
