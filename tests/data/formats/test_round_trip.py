"""Any corpus, written in each format by another library, reads back the same."""

import csv
import gzip
import unicodedata

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from wenbench.data.cells.cleaning import clean_texts
from wenbench.data.load import load_dataset
from wenbench.data.spec import DataSpec

PIECES = [*"新闻体育财经市场比赛𠮷abcXY09", *"，。！ＡＢ１", *'""\',,;|\\ \t\n', "NA", "，“"]
LABELS = ["体育", "财经", "NA", "001", "1", "00", "pos"]
texts = st.lists(st.sampled_from(PIECES), min_size=4, max_size=16).map("".join)
corpora = st.lists(st.sampled_from(LABELS), min_size=2, max_size=3, unique=True).flatmap(
    lambda labels: st.lists(
        st.tuples(st.sampled_from(labels), texts.map(lambda text: f"{text}文本")),
        min_size=6,
        max_size=12,
    )
)


def cleaned(text):
    return " ".join(unicodedata.normalize("NFKC", text).split())


def write_lines(template):
    def write(frame, path):
        lines = (template.format(label, " ".join(text.split())) for label, text in frame.to_numpy())
        path.write_text("\n".join(lines), "utf-8")

    return write


def write_folders(frame, path):
    for number, (label, text) in enumerate(frame.to_numpy()):
        (path / label).mkdir(parents=True, exist_ok=True)
        (path / label / f"{number:03}.txt").write_text(text, "utf-8")


def as_csv(**options):
    return lambda frame, path: frame.to_csv(path, index=False, **options)


WRITERS = {
    "plain.csv": as_csv(),
    "indexed.csv": lambda frame, path: frame.to_csv(path),
    "excel.csv": as_csv(encoding="utf-8-sig", lineterminator="\r\n"),
    "gbk.csv": as_csv(encoding="gb18030", header=["类别", "内容"]),
    "semicolon.csv": as_csv(sep=";"),
    "pipe.txt": as_csv(sep="|"),
    "packed.csv.gz": as_csv(),
    # With a tab on each of its lines, a quoted text can't be told from rows with stray quotes.
    "quoting.tsv": lambda frame, path: as_csv(sep="\t", columns=["text", "label"])(
        frame.replace(r"\t(?=(?s:.*)\n)", " ", regex=True), path
    ),
    "unicode.txt": as_csv(sep="\t", encoding="utf-16", quoting=csv.QUOTE_ALL),
    "book.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "records.json": lambda frame, path: frame.to_json(path, orient="records", indent=1),
    "columns.json": lambda frame, path: frame.to_json(path),
    "split.json": lambda frame, path: frame.to_json(path, orient="split"),
    "lines.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "table.parquet": lambda frame, path: frame.to_parquet(path),
    "fasttext.txt": write_lines("__label__{} {}"),
    "raw.tsv": write_lines("{}\t{}"),
    "toutiao.txt": write_lines("{}_!_{}"),
    "folders": write_folders,
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=15, phases=[Phase.generate])
@given(corpus=corpora)
def test_a_corpus_reads_back_the_same(tmp_path_factory, name, corpus):
    path = tmp_path_factory.mktemp("corpus") / name
    WRITERS[name](pd.DataFrame(corpus, columns=["label", "text"]), path)
    dataset = load_dataset(DataSpec(path=path))
    expected = [(label, cleaned(text)) for label, text in corpus]
    if name == "folders":
        expected.sort(key=lambda row: row[0])
    assert list(zip(dataset.labels, dataset.inputs, strict=True)) == expected


@given(st.text(st.characters(categories=["L", "M", "N", "P", "Sm", "Sk", "Sc", "Zs"])))
def test_cleaning_is_nfkc_with_single_spaces(text):
    assert clean_texts([text]) == [cleaned(text)]


def test_the_fingerprint_follows_the_content_and_not_the_format(write, load, tsv):
    plain = load(write("a.tsv", tsv)).fingerprint
    assert load(write("b.txt.gz", gzip.compress(tsv.encode("gbk")))).fingerprint == plain
    assert load(write("c.tsv", tsv.replace("央行", "银行"))).fingerprint != plain
    assert load(write("d.tsv", tsv.replace("体育", "财经", 1))).fingerprint != plain


def test_a_long_text_is_cleaned_as_a_whole():
    text = "ｃａｆe\u0301，好。" * 900 + "长" * 5000
    assert clean_texts([text]) == [cleaned(text)]
