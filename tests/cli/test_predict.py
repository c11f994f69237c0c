import json
import subprocess
import sys

import pandas as pd
import pytest

from wenbench import load
from wenbench.cli.main import main

SPORT, MONEY = "国足主场战胜对手 晋级世界杯决赛", "央行宣布降息 银行理财收益下滑"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("svm")
    assert main(["train", "model=svm", f"hydra.run.dir={folder}"]) == 0
    return folder


def fields(finished):
    return [line.split("\t") for line in finished.succeeded().out.splitlines()]


def test_arguments_get_a_line_each_with_the_top_labels_and_their_probabilities(wenbench, run):
    sport, money = fields(wenbench("predict", run, SPORT, MONEY, "--top", 99))
    assert (sport[0], sport[-1], money[0], money[-1]) == ("体育", SPORT, "财经", MONEY)
    chances = [float(chance) for chance in sport[1:-1:2]]
    assert len(chances) == 10
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) == pytest.approx(1, abs=1e-3)


def test_standard_input_keeps_blank_lines_and_commas(wenbench_process, run):
    typed = f"{SPORT},加油\r\n\r\n{MONEY},注意\r\n".encode("gbk")
    lines = fields(wenbench_process("predict", run, "--top", 1, stdin=typed))
    assert [line[2] for line in lines] == [f"{SPORT},加油", "", f"{MONEY},注意"]
    assert (lines[0][0], lines[2][0]) == ("体育", "财经")


def test_a_labelled_table_keeps_its_columns_and_gets_metrics(wenbench, run, tmp_path):
    rows = {
        "id": ["007", "=1+1"],
        "标题": [SPORT, MONEY],
        "类别": ["体育", "娱乐"],
        "predicted": "x",
    }
    pd.DataFrame(rows).to_csv("in.csv", index=False)
    done = wenbench("predict", run, "--input", "in.csv", "--output", "out.csv").succeeded()
    table = pd.read_csv("out.csv", dtype=str)
    assert list(table)[:6] == ["id", "标题", "类别", "input_predicted", "predicted", "probability"]
    assert table["id"].tolist() == ["007", "'=1+1"]
    assert table["predicted"].tolist() == ["体育", "财经"]
    assert ["accuracy", "50.00"] in [line.split() for line in done.out.splitlines()]
    printed = wenbench("predict", run, "--input", "in.csv")
    assert len(fields(printed)) == 2
    assert "accuracy" in printed.err


def test_a_text_cannot_break_its_line_or_steer_the_terminal(wenbench, run):
    [line] = fields(wenbench("predict", run, "--top", 1, "足球\t比赛\n\x1b[2J"))
    assert line[2] == "足球 比赛 [2J"


def test_a_long_file_comes_back_in_order(wenbench, run, tmp_path):
    texts = [f"{MONEY if n % 3 else SPORT} 第{n}号" for n in range(30_000)]
    (tmp_path / "many.txt").write_text("\n".join(texts), "utf-8")
    wenbench("predict", run, "--input", "many.txt", "--output", "out.csv").succeeded()
    table = pd.read_csv("out.csv")
    assert table["text"].tolist() == texts
    assert table["predicted"].tolist() == ["体育", "财经", "财经"] * 10_000


def test_a_threshold_empties_the_label_below_it_and_keeps_the_row(wenbench, run, tmp_path):
    texts = [SPORT, "今天", "", MONEY]
    (tmp_path / "in.txt").write_text("\n".join(texts), "utf-8")
    plain = fields(wenbench("predict", run, "--input", "in.txt"))
    # A probability that is shown as the threshold reaches it.
    threshold = min(float(plain[0][1]), float(plain[3][1]))
    lines = fields(wenbench("predict", run, "--input", "in.txt", "--threshold", threshold))
    assert [line[0] for line in lines] == ["体育", "", "", "财经"]
    assert [line[1:] for line in lines] == [line[1:] for line in plain]
    assert load(run).predict(texts, threshold) == ["体育", None, None, "财经"]
    for wrong in (90, "nan", -0.1):
        wenbench("predict", run, SPORT, "--threshold", wrong).refused("from 0 to 1")


def test_a_file_keeps_the_withheld_label_and_says_what_was_answered(wenbench, run):
    rows = {"text": [SPORT] * 40 + ["今天"] * 10, "label": ["体育"] * 38 + ["财经"] * 12}
    pd.DataFrame(rows).to_csv("in.csv", index=False)
    options = ["--input", "in.csv", "--output", "out.csv", "--threshold", 0.8]
    done = wenbench("predict", run, *options).succeeded()
    assert "80% of texts are answered, and 95% of those rightly (38 of 40)" in done.out
    table = pd.read_csv("out.csv")
    assert table["predicted"].isna().tolist() == [False] * 40 + [True] * 10
    assert table["suggested"].tolist() == load(run).predict(rows["text"])


def test_explain_names_the_terms_that_decided(wenbench, run):
    [line] = fields(wenbench("predict", run, "--top", 1, "--explain", "今天的银行"))
    assert line[2].startswith("银行 +")


def test_a_sweep_answers_with_its_best_run_on_validation(wenbench, tmp_path, small_corpus):
    overrides = ["model=majority,svm", f"data.path={small_corpus}", "hydra.sweep.dir=sweep"]
    wenbench("train", "-m", *overrides).succeeded()
    runs = {
        json.loads(path.read_bytes())["model"]: path.parent
        for path in tmp_path.glob("sweep/*/result.json")
    }
    assert wenbench("predict", "sweep", SPORT).out == wenbench("predict", runs["svm"], SPORT).out
    assert (
        load("sweep").predict_proba(SPORT).tolist()
        != load(runs["majority"]).predict_proba(SPORT).tolist()
    )


def test_a_sweep_ranked_by_macro_f1_is_judged_by_it_later_too(wenbench, tmp_path):
    rows = [f"{n % 7},{'rare' if n % 7 == 0 and n % 3 == 0 else 'usual'}\n" for n in range(840)]
    (tmp_path / "t.csv").write_text("x,label\n" + "".join(rows))
    overrides = ["model=majority,svm", "data.path=t.csv", "data.kind=table", "rank_by=macro_f1"]
    wenbench("train", "-m", *overrides, "hydra.sweep.dir=sweep").succeeded()
    assert load("sweep").predict(pd.DataFrame({"x": [0]})) == ["rare"]
    assert "Best: svm" in wenbench("report", "sweep").succeeded().out


def test_whole_number_scores_are_printed_too(wenbench):
    wenbench("train", "data=assessments", "hydra.run.dir=run").succeeded()
    [line] = fields(wenbench("predict", "run", "--top", 1, "经核查，未配置，未启用，存在风险"))
    assert (line[0], line[2]) == ("不符合", "0.0000")


def test_predicting_with_an_svm_loads_no_library_that_only_training_needs(run):
    script = "import sys, wenbench; wenbench.load(sys.argv[1]).predict('x'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, run], text=True).split()
    assert "wenbench.inference.classifier" in loaded
    assert not {"torch", "hydra", "skops", "matplotlib", "sklearn"} & set(loaded)


def test_mistakes_are_refused_and_lose_nothing(wenbench, run, tmp_path):
    (tmp_path / "in.csv").write_text(SPORT, "utf-8")
    (tmp_path / "empty.txt").touch()
    wenbench("predict", run, "in.csv").refused("--input")
    wenbench("predict", "nowhere", SPORT).refused("nowhere")
    wenbench("predict", run, "--input", "absent.txt").refused("absent.txt")
    from_empty = ("predict", run, "--input", "empty.txt", "--output", "in.csv", "--force")
    wenbench(*from_empty).refused("empty.txt")
    wenbench("predict", run, "--input", "in.csv", "--output", "in.csv").refused("replace")
    wenbench("predict", run, SPORT, "--output", "out.xlsx").refused(".csv")
    wenbench("predict", run, SPORT, "--top", 0).refused("--top")
    assert (tmp_path / "in.csv").read_text("utf-8") == SPORT
