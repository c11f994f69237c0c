"""The files in conf/data, and `wenbench inspect` as a user runs it."""

import re
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

import pytest
from omegaconf import OmegaConf

from wenbench.config.compose import compose
from wenbench.core.errors import UserError
from wenbench.data.load import load_dataset
from wenbench.data.spec import DataSpec, SplitSpec
from wenbench.data.splits import make_splits


def named(name, **keys):
    return replace(compose([f"data={name}"]).data, **keys)


def test_the_config_lists_every_key_with_its_default():
    listed = OmegaConf.load(Path(__file__).parents[3] / "conf" / "data" / "custom.yaml")
    assert OmegaConf.to_container(listed) == asdict(DataSpec())


def test_the_sample_says_what_it_is_and_a_users_file_does_not(write, tsv):
    sample = load_dataset(named("sample"))
    assert len(sample) >= 1500 and len(sample.schema.labels) == 10
    assert "model-written, model-labelled sample, not a benchmark" in sample.notes[0]
    own = load_dataset(named("sample", path=write("新闻.tsv", tsv)))
    assert own.name == "新闻" and "model-written" not in "".join(own.notes)


@pytest.mark.parametrize("name", ["thucnews", "cnews", "fudan", "sogou"])
def test_an_absent_corpus_says_where_to_get_it(name, monkeypatch):
    monkeypatch.delenv("WENBENCH_CORPORA", raising=False)
    with pytest.raises(UserError, match=r"(?s)Get .*data\.path"):
        load_dataset(named(name))


def test_fudans_headers_are_cut_in_training_and_prediction(write, tmp_path):
    header = "【 文献号 】1-2\r\n【分 类 名】农业经济\r\n【 标  题 】论粮价\r\n"
    write("C32/1.txt", header + "【 正  文 】\r\n粮价上涨", "gbk")
    write("C34/2.txt", header + "没有正文标记", "gbk")
    dataset = load_dataset(named("fudan", path=tmp_path))
    assert dataset.inputs == ["粮价上涨", "论粮价 没有正文标记"]
    assert dataset.schema.prepare([header + "【 正  文 】新的文章"]) == ["新的文章"]


def test_a_bare_path_to_fudan_is_read_as_fudan(write, load, tmp_path):
    for label in ("甲", "乙"):
        write(
            f"{label}/1.txt", f"【 文献号 】1-2\n【分 类 名】{label}\n【 正  文 】\n本报讯粮价上涨"
        )
    dataset = load(tmp_path)
    assert dataset.inputs == ["本报讯粮价上涨"] * 2 and "data=fudan" in dataset.notes[0]
    assert dataset.schema.strip == named("fudan").patterns
    assert load(tmp_path, strip="本报讯").inputs == ["粮价上涨"] * 2
    assert "分 类 名" in load(tmp_path, strip=[]).inputs[0]


def test_inspect_finds_what_would_make_a_result_false(wenbench, write, small_corpus):
    lines = small_corpus.read_text("utf-8").splitlines()
    label = lines[0].split("\t")[0]
    lines = [line.replace(f"{label}\t", f"{label}\t[red]某某网讯") for line in lines]
    write("c/train.txt", "\n".join(lines))
    write("c/test.txt", "\n".join([lines[100], lines[200].replace("\t", "新类\t")]))
    shown = wenbench("inspect", "c").succeeded().out
    for expected in ("Duplicates: 2", "Conflicting labels: 1 text", "train and test share 2 texts"):
        assert expected in shown
    assert re.search(rf"\[red\]某某网讯 +{label} +80 +80 +0", shown)
    advice = re.search(r'"(data\.strip=.*)"', shown)[1]
    assert "Give-away strings: 0" in wenbench("inspect", "c", advice).succeeded().out


def test_inspect_finds_a_column_that_is_the_answer(wenbench, write):
    write(
        "a.csv",
        "size,paid,label\n" + "".join(f"{n / 7},{n % 2},{'ab'[n % 2]}\n" for n in range(20)),
    )
    assert "gives the label away: paid" in wenbench("inspect", "a.csv").succeeded().out
    named = wenbench("inspect", "a.csv", "data.columns=[size,paid]").succeeded().out
    assert "follows from this alone: paid" in named


@pytest.mark.corpora
class TestRealCorpora:
    def test_titles_keep_their_split(self, corpora):
        dataset = load_dataset(named("thucnews_titles", path=corpora / "thucnews_titles"))
        [split] = make_splits(dataset, SplitSpec()).folds
        assert (len(dataset.given.train), len(split.test)) == (87_466, 10_000)
        assert set(Counter(dataset.labels[split.test]).values()) == {1000}
        assert "finance" in dataset.schema.labels

    def test_fudan(self, corpora):
        dataset = load_dataset(named("fudan"))
        audit = make_splits(dataset, SplitSpec()).audit
        assert (len(dataset) + audit["rows_without_text"], audit["damaged_rows"]) == (9833, 103)
        assert 1550 < audit["duplicates"] < 1650
        assert not any("【分 类 名】" in text for text in dataset.inputs)

    def test_sogou(self, corpora):
        assert Counter(load_dataset(named("sogou")).labels)["财经"] == 10
        for dump, label, size in (("sohusite", "gongyi", 187), ("tensite", "biz", 61)):
            path = corpora / "sogou" / f"news_{dump}_xml.smarty.dat"
            assert Counter(load_dataset(named("sogou", path=path)).labels)[label] == size

    def test_thucnews_reads_a_tree_of_articles(self, corpora, write, tmp_path):
        articles = load_dataset(named("cnews"))
        for row in range(0, len(articles), 50):
            write(f"THUCNews/{articles.labels[row]}/{row}.txt", articles.inputs[row])
        tree = load_dataset(named("thucnews", path=tmp_path / "THUCNews"))
        assert sorted(tree.inputs) == sorted(articles.inputs[::50])

    def test_abalone(self, corpora):
        for spec in (named("abalone"), DataSpec(path=corpora / "abalone" / "abalone.data")):
            dataset = load_dataset(spec)
            assert Counter(dataset.labels) == {"M": 1528, "F": 1307, "I": 1342}
            assert dataset.inputs.shape == (4177, 8) and "rings" in dataset.inputs

    @pytest.mark.parametrize(
        ("path", "finding"),
        [("cnews", "新浪体育讯 +体育 +303 +342"), ("patents/cwe", "labels: 258")],
    )
    def test_inspect(self, corpora, wenbench, path, finding):
        assert re.search(finding, wenbench("inspect", corpora / path).succeeded().out)
