import pytest

from wenbench.data.load import load_dataset
from wenbench.data.spec import DataSpec


@pytest.fixture
def rows():
    """Model-written, model-labelled headlines, as label and text."""
    return [
        ("体育", "主队加时赛绝杀晋级四强"),
        ("财经", "央行宣布下调存款准备金率"),
        ("体育", "马拉松新秀刷新赛会纪录"),
        ("财经", "沪指午后拉升,券商股领涨"),
        ("体育", '教练称"还没到庆祝的时候"'),
        ("财经", "三季度出口同比增长5.2%"),
        ("体育", "女排三比一逆转拿下首胜"),
        ("财经", "多家银行调整大额存单利率"),
    ]


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def load():
    return lambda path, **keys: load_dataset(DataSpec(path=path, **keys))


@pytest.fixture
def read(load):
    """A corpus's rows as label and text."""

    def read(path, **keys):
        dataset = load(path, **keys)
        return list(zip(dataset.labels, dataset.inputs, strict=True))

    return read


@pytest.fixture
def tsv(rows):
    return "".join(f"{label}\t{text}\n" for label, text in rows)


@pytest.fixture
def many(rows):
    """24 different rows."""
    return [(c, f"{n}号{t}{n}") for n, (c, t) in enumerate(rows * 3)]
