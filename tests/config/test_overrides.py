"""What is typed must be what the config holds, as read by Hydra's own parser."""

from pathlib import Path

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from wenbench.config.compose import compose
from wenbench.config.loader import Loader
from wenbench.config.overrides import quote_override

PATHS = [
    "语料/新闻.csv",
    "my corpus (final).csv",
    "~backup/a=b.csv",
    r"C:\Users\张 三\Desktop\新闻(1).xlsx",
    "D:\\data\\",
    r"\\server\share\data",
    r"C:\PROGRA~1\(old)\[2024]\table.csv",
    "[2024] news.csv",
    "it's #1 & 100%.csv",
    "2024_01",
]


def parse(argument):
    return OverridesParser.create().parse_overrides([quote_override(argument)])[0]


def swept(argument):
    """The values that a sweep's jobs get."""
    lines = [f"key={value}" for value in parse(argument).sweep_string_iterator()]
    return [override.value() for override in OverridesParser.create().parse_overrides(lines)]


@pytest.mark.parametrize("path", PATHS)
def test_a_path_arrives_as_typed(path):
    assert compose([f"data.path={path}"]).data.path == path


@pytest.mark.parametrize("path", PATHS)
def test_quotes_that_the_shell_left_are_removed(path):
    assert parse(f"data.path='{path}'").value() == parse(f'data.path="{path}"').value() == path


def test_paths_in_sweeps_and_lists():
    joined = ",".join(PATHS)
    assert swept(f"data.path={joined}") == swept(f"data.path=choice({joined})") == PATHS
    assert parse(f"model.vectors=[{joined}]").value() == PATHS
    assert parse("model.vectors=[C:\\a\\,D:\\b\\]").value() == ["C:\\a\\", "D:\\b\\"]


@given(st.lists(st.text("新a1 \\/~=.:#&%@!;（）_-", min_size=1), min_size=2, max_size=4))
def test_any_names_survive_a_sweep(names):
    paths = [f"x{name}".strip() for name in names]
    assert swept(f"data.path={','.join(paths)}") == paths


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_anything_survives_in_quotes(text):
    text = text.replace("'", "")
    assert parse(f"data.name='{text}'").value() == text


def test_home_is_expanded():
    assert Path(parse("tokenizer.user_dict=~/词典.txt").value()) == Path.home() / "词典.txt"


def test_a_backslash_that_windows_turned_into_a_quote_is_restored():
    assert parse('data.path=C:\\my data"').value() == "C:\\my data\\"


def test_a_comma_in_an_existing_path_is_no_sweep(tmp_path):
    (tmp_path / "a,b.csv").touch()
    assert parse(f"data.path={tmp_path / 'a,b.csv'}").value() == str(tmp_path / "a,b.csv")


@pytest.mark.parametrize(
    "pattern",
    [
        "新浪体育讯?",
        r"^\s*【.*?】",
        r"\d{2,4}年",
        r"\(记者[^)]*\)",
        r"\[.*?\]",
        "[0-9]",
        "[0-9]+",
        r"[\u4e00-\u9fa5]",
        "[a-z][,，]",
        "(?i)(sina|sohu)=$",
        r"https?://\S+",
        "2024",
    ],
)
def test_a_pattern_arrives_as_typed(pattern):
    assert compose([f"data.strip={pattern}"]).data.patterns == [pattern]
    assert compose([f"data.strip=[{pattern},广告]"]).data.patterns == [pattern, "广告"]


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("seed=3", 3),
        ("split.valid=1e-1", 0.1),
        ("data.header=false", False),
        ("data.path=null", None),
        ("data.delimiter=,", ","),
        ("data.delimiter=;", ";"),
        ("data.delimiter=_!_", "_!_"),
        ("data.text=[标题, 正文 (新),2]", ["标题", "正文 (新)", 2]),
        ("data.text=['a,b',c]", ["a,b", "c"]),
        ("model.widths=[]", []),
    ],
)
def test_types_are_hydras(argument, value):
    assert parse(argument).value() == value


def test_hydras_sweep_syntax_is_kept():
    assert swept("seed=range(0,6,2)") == [0, 2, 4]
    assert swept("features.ngrams=[1,2],[1,3]") == [[1, 2], [1, 3]]
    assert swept("data.label=类别, 'a,b'") == ["类别", "a,b"]


def test_mappings_take_chinese_keys():
    spec = compose(["data.scores={符合:1,部分符合:0.5, 不符合: 0}", "data.per_class={1:30}"]).data
    assert spec.scores == {"符合": 1, "部分符合": 0.5, "不符合": 0}
    assert spec.per_class == {"1": 30}


def test_composing_from_remembered_defaults_gives_what_hydra_gives():
    lines = ["seed=3", "model=cnn", "+note=a", "hydra.run.dir=x", "~review", "model.widths=[2]"]
    loader = Loader()
    ours, hydras = loader.compose(lines), loader.load_configuration("config", lines, RunMode.RUN)
    assert OmegaConf.to_container(ours) == OmegaConf.to_container(hydras)


def test_interpolation_is_kept():
    assert compose(["seed=7", "split.seed=${seed}"]).split.seed == 7
