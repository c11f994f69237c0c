import csv
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from wenbench import results
from wenbench.core.csv_files import csv_writer
from wenbench.core.errors import UserError

texts = st.text(st.sampled_from("体育a1.'=+-@\t\r\n\", \0"), max_size=6)


@given(st.lists(texts, min_size=1, max_size=8))
@example(["NA", "001", "", "-1", "'-1", "=1+1", "'=1", "1.0", "-1\n"])
def test_any_text_reads_back_unchanged(tmp_path_factory, values):
    folder = tmp_path_factory.mktemp("run")
    table = pd.DataFrame({"row": range(len(values)), "text": values, "label": values})
    results.write_predictions(folder, table)
    read = results.read_predictions(folder)
    assert read["text"].tolist() == read["label"].tolist() == values


def test_a_spreadsheet_sees_chinese_and_numbers_but_no_formula(tmp_path):
    path = tmp_path / "out.csv"
    with csv_writer(path) as append:
        append(pd.DataFrame({"=名": ["=cmd()", "-1"], "n": [-1.5, 2]}))
        append(pd.DataFrame({"=名": ["@体育", "-1+A1"], "n": [3.0, 4]}))
    assert path.read_bytes().count(b"\xef\xbb\xbf") == 1
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=名", "n"],
            ["'=cmd()", "-1.5"],
            ["-1", "2.0"],
            ["'@体育", "3.0"],
            ["'-1+A1", "4.0"],
        ]


def test_result_is_strict_json_and_reads_back(tmp_path):
    curves = {"loss": [(np.int64(1), np.float32(0.5)), (2, float("nan"))], "[\n1,\n2]": [[1, 1e-9]]}
    results.write_result(tmp_path, {"status": "ok", "model": "体育", "curves": curves})
    text = (tmp_path / "result.json").read_text(encoding="utf-8")
    assert json.loads(text, parse_constant=pytest.fail)["format"] == 1
    assert results.read_result(tmp_path)["curves"] == {
        "loss": [[1, 0.5], [2, None]],
        "[\n1,\n2]": [[1, 1e-9]],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": 1, "sta', "damaged"),
        ("[]", "damaged"),
        ("3", "damaged"),
        ('{"format": 2, "status": "ok", "model": "svm"}', "Upgrade"),
    ],
)
def test_an_unreadable_result_says_why(tmp_path, content, message):
    (tmp_path / "result.json").write_text(content, encoding="utf-8")
    with pytest.raises(UserError, match=message):
        results.read_result(tmp_path)
