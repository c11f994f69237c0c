import pytest

from wenbench.core.errors import UserError
from wenbench.data.formats.tagged import channel


def write_documents(write, folder, rows, encoding="utf-8"):
    for number, (label, text) in enumerate(rows):
        write(f"{folder}/{label}/{number}.txt", text, encoding)


def test_class_folders_with_clutter_in_a_wrapper(write, load, rows, tmp_path):
    write_documents(write, "语料/inner", rows, "gbk")
    for clutter in (".DS_Store", "体育/Thumbs.db", "体育/._0.txt", "__MACOSX/x", "体育/a.jpg"):
        write(f"语料/inner/{clutter}", b"\0\1\xff")
    dataset = load(tmp_path / "语料")
    assert sorted(zip(dataset.labels, dataset.inputs, strict=True)) == sorted(rows)
    assert (dataset.name, dataset.places[0]) == ("语料", "inner/体育/0.txt")
    assert "体育/a.jpg" in "".join(dataset.notes)


def test_class_folders_under_train_and_test(write, load, rows, tmp_path):
    write_documents(write, "train", rows[:6])
    write_documents(write, "test", rows[6:])
    given = load(tmp_path).given
    assert (len(given.train), len(given.valid), len(given.test)) == (6, 0, 2)


def test_a_class_may_be_called_train(write, load, rows, tmp_path):
    write_documents(write, "c", [("train" if c == "体育" else "bus", t) for c, t in rows])
    assert load(tmp_path / "c").schema.labels == ["bus", "train"]


@pytest.mark.parametrize("pattern", ["{}.txt", "cnews.{}.txt", "news_{}.tsv"])
@pytest.mark.parametrize("valid", ["dev", "val", "valid"])
def test_split_files_under_their_usual_names(write, load, tsv, tmp_path, pattern, valid):
    lines = tsv.splitlines(keepends=True)
    for side, part in (("train", lines[:5]), (valid, lines[5:6]), ("test", lines[6:])):
        write(pattern.format(side), "".join(part))
    write("cnews.vocab.txt", "的\n")
    given = load(tmp_path).given
    assert [list(rows) for rows in (given.train, given.valid, given.test)] == [
        [0, 1, 2, 3, 4],
        [5],
        [6, 7],
    ]


@pytest.mark.parametrize(
    ("class_list", "first"),
    [("体育\n财经\n", 0), ("体育\r\n财经", 1), ("7\t体育\n8\t财经\n", 7), ("体育 0\n财经 1\n", 0)],
)
def test_ids_get_their_names_from_the_class_list(write, read, rows, tmp_path, class_list, first):
    write("class.txt", class_list, "gbk")
    path = write("train.txt", "".join(f"{t}\t{first + (c == '财经')}\n" for c, t in rows))
    assert read(tmp_path) == read(path) == rows


def test_an_id_that_the_class_list_lacks_is_an_error(write, load, rows, tmp_path):
    write("class.txt", "体育\n财经\n")
    write("train.txt", "".join(f"{text}\t{n % 3}\n" for n, (_, text) in enumerate(rows)))
    with pytest.raises(UserError, match=r"train\.txt:3 has the label 2"):
        load(tmp_path)


@pytest.mark.parametrize(
    "test", ["text\n没有标签的一条\n", "没有标签的一条新闻\n还有另外一条新闻\n"]
)
def test_a_test_file_without_labels_is_left_out_and_reported(write, load, tsv, tmp_path, test):
    write("train.tsv", "label\ttext\n" + tsv)
    write("test.tsv", test)
    dataset = load(tmp_path)
    assert (len(dataset), dataset.given) == (8, None)
    assert any("test.tsv" in note and "without a label" in note for note in dataset.notes)


def test_folders_that_say_nothing_clear_are_refused(write, load, tsv, tmp_path):
    with pytest.raises(UserError, match="holds no data"):
        load(tmp_path)
    write("a.tsv", tsv), write("b.tsv", tsv)
    with pytest.raises(UserError, match="several files"):
        load(tmp_path)
    write("train.tsv", tsv), write("train_clean.tsv", tsv)
    with pytest.raises(UserError, match="more than one train set"):
        load(tmp_path)


def test_a_sogou_dump_is_not_xml(write, read):
    document = "<doc>\n<url>http://{}.sohu.com/a?b&c</url>\n<contenttitle>{}</contenttitle>\n<content>{}</content>\n</doc>\n"
    dump = document.format("it", "ＡＴ&Ｔ裁员", "１２日消息") + document.format(
        "auto", "新车上市", ""
    )
    assert read(write("a.dat", dump, "gbk")) == [("it", "AT&T裁员 12日消息"), ("auto", "新车上市")]


@pytest.mark.parametrize(
    "address",
    [
        "club.sports.sohu.com/1",
        "sports.sina.com.cn/a/1",
        "sports.cn.yahoo.com/",
        "www.xinhuanet.com/sports/1",
    ],
)
def test_the_channel_of_an_address(address):
    assert channel(f"http://{address}") == "sports"


def lines(values):
    return "".join(f"{value}\n" for value in values)


@pytest.mark.parametrize("pattern", ["{}.txt", "reviews.{}", "train/{}.txt", "train_{}.txt"])
def test_a_file_for_each_class(write, read, many, tmp_path, pattern):
    for label in ("体育", "财经"):
        write(pattern.format(label), lines(t for c, t in many if c == label) + "\n", "gbk")
    assert sorted(read(tmp_path)) == sorted(many)


def test_loose_documents_are_not_classes(write, load, rows, tmp_path):
    for _, text in rows:
        write(f"{text[:2]}.txt", f"{text}\n第二段\n")
    with pytest.raises(UserError, match="several files"):
        load(tmp_path)


@pytest.mark.parametrize(
    "names", ["texts.txt labels.txt", "x_train.txt y_train.txt", "train.txt train_label.txt"]
)
def test_texts_and_labels_line_for_line(write, read, many, tmp_path, names):
    texts, labels = names.split()
    write(texts, lines(["", *(text for _, text in many)]))
    write(labels, lines(["体育", *(label for label, _ in many), ""]))
    assert read(tmp_path) == many
    write(labels, lines(label for label, _ in many))
    with pytest.raises(UserError, match="line for line"):
        read(tmp_path)


def test_a_list_of_labels_is_not_the_texts_labels(write, read, rows, tsv, tmp_path):
    write("news.txt", tsv), write("labels.txt", "体育\n财经\n")
    assert read(tmp_path) == rows


def test_a_contest_folder(write, load, rows, tsv, tmp_path):
    for name in ("train.tsv", "test_public.tsv"):
        write(name, "label\ttext\n" + tsv)
    for name in ("test.tsv", "test1.0.tsv", "train_unlabeled.tsv"):
        write(name, "id\ttext\n" + lines(f"{n}\t{t}" for n, (_, t) in enumerate(rows)))
    write("labels.txt", "体育\n财经\n")
    dataset = load(tmp_path)
    assert (len(dataset), dataset.places[dataset.given.test[0]]) == (16, "test_public.tsv:2")
    write("test_b.tsv", "label\ttext\n" + tsv)
    with pytest.raises(UserError, match="more than one test set"):
        load(tmp_path)


@pytest.mark.parametrize("inside", ["", "data"])
def test_shards_with_an_index_are_not_classes(write, load, rows, tmp_path, inside):
    write_documents(write, "trec/data", [(f"00{n % 2}", text) for n, (_, text) in enumerate(rows)])
    write("trec/full/index", lines(f"spam ../data/00{n % 2}/{n}.txt" for n in range(8)))
    with pytest.raises(UserError, match="is an index"):
        load(tmp_path / "trec" / inside)


@pytest.mark.parametrize("folders", ["train test", "part1 part2"])
def test_folders_that_only_divide_documents_are_refused(write, load, rows, tmp_path, folders):
    write_documents(write, "c", [(folders.split()[n % 2], t) for n, (_, t) in enumerate(rows)])
    with pytest.raises(UserError, match="class"):
        load(tmp_path / "c")


@pytest.mark.parametrize("name", ["unsup", "未标注", "test"])
def test_unlabelled_documents_beside_the_classes_are_left_out(write, load, rows, tmp_path, name):
    write_documents(write, "c", [*rows, (name, "还没有人标注的一条")])
    assert load(tmp_path / "c").schema.labels == ["体育", "财经"]
    assert name in load(tmp_path / "c", classes=["体育", name]).schema.labels


def test_an_index_refuses_named_folders_only_where_it_contradicts_them(write, load, many, tmp_path):
    documents = [("ab"[n // 12], text) for n, (_, text) in enumerate(many)]
    write_documents(write, "c", documents)
    write("c/list.csv", lines(f"{c}/{n}.txt,{n // 12}" for n, (c, _) in enumerate(documents)))
    assert load(tmp_path / "c").schema.labels == ["a", "b"]
    write("c/list.csv", lines(f"{c}/{n}.txt,{n % 2}" for n, (c, _) in enumerate(documents)))
    with pytest.raises(UserError, match="is an index"):
        load(tmp_path / "c")


@pytest.fixture
def two_files(write, many, tmp_path):
    """A folder of two files, each with the texts of one class."""

    def two_files(name, line="{text}\n", header=""):
        for number in (1, 2):
            texts = enumerate(text for _, text in many[number - 1 :: 2])
            lines = (line.format(text=text, n=100 * number + n) for n, text in texts)
            write(name.format(number), header + "".join(lines))
        return tmp_path

    return two_files


@pytest.mark.parametrize("name", ["{}.txt", "label_{}.txt"])
def test_class_files_may_count_from_one(two_files, read, many, name):
    assert set(read(two_files(name))) == {(str(1 + n % 2), t) for n, (_, t) in enumerate(many)}


def test_a_class_file_may_have_ids_and_a_header(two_files, load):
    dataset = load(two_files("{}.tsv", "{n}\t{text}\n", "id\tcontent\n"))
    assert (dataset.labels[-1], dataset.ids[-1], len(dataset)) == ("2", "211", 24)


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        (["part_{}.txt"], "one corpus"),
        (["202{}.txt"], "one corpus"),
        (["{}.tsv", "{text}\t甲\n", "content\t归口\n"], "one corpus"),
        (["{}.txt", '<review id="{n}">\n{text}\n</review>\n'], "markup"),
    ],
)
def test_files_that_only_look_like_classes(two_files, load, form, cause):
    with pytest.raises(UserError, match=cause):
        load(two_files(*form))
