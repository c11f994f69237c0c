from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from types import SimpleNamespace

import pytest
import rjieba
from hypothesis import given, strategies

from wenbench import Tokenizer, UserError
from wenbench.features.text import token_cache
from wenbench.features.text.tokens import Tokens


def cut(tokenizer, *texts, unit="word", cache=False):
    return [words for block in tokenizer.blocks(texts, unit, cache) for words in block.lists()]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WENBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "words"


@pytest.mark.parametrize("segmenter", ["rjieba", "jieba"])
def test_a_user_dictionary_keeps_its_words_whole_for_its_own_tokenizer_only(segmenter):
    own = Tokenizer(segmenter, user_dict=["蓝瘦香菇 10 nz"])
    assert cut(own, "我们蓝瘦香菇", "", "Hi 北京") == [["我们", "蓝瘦香菇"], [], ["hi", "北京"]]
    assert "蓝瘦香菇" not in cut(Tokenizer(), "我们蓝瘦香菇")[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_word_lists_are_read_as_people_save_them(tmp_path, encoding):
    path = tmp_path / "停用词.txt"
    path.write_bytes("我们 \r\n\r\n的\r\nＯＫ\r\n".encode(encoding))
    assert cut(Tokenizer(stop_words=str(path)), "我们的北京ok") == [["北京"]]


def test_the_default_stop_words_keep_negations():
    words = cut(Tokenizer(stop_words="default"), "他 的 不 未 无 没有 the not no")
    assert words == [["不", "未", "无", "没有", "not", "no"]]


def test_filters_apply_to_characters_too():
    assert cut(Tokenizer(stop_words=["的"]), "我的书", unit="char") == [["我", "书"]]
    assert cut(Tokenizer(pos=["n"]), "我爱北京") == [["北京"]]
    assert cut(Tokenizer(pos=["n"]), "我爱北京", unit="char") == [["北", "京"]]


@pytest.mark.parametrize(
    ("drop", "left"),
    [
        ("digits", ["房价", "gdp", "!"]),
        ("letters", ["房价", "12", "!"]),
        (["digits", "letters", "punctuation"], ["房价"]),
    ],
)
def test_dropping(drop, left):
    assert cut(Tokenizer(drop=drop), "房价12 GDP!") == [left]


def test_english_lemmas():
    pytest.importorskip("spacy")
    assert cut(Tokenizer("spacy"), "Converters were switching") == [["converter", "be", "switch"]]


def test_the_cache_spares_the_segmenting_and_reports_its_time(cache, monkeypatch):
    ticks = iter([0, 60, 100, 101])
    monkeypatch.setattr(token_cache, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    first = cut(Tokenizer(), "北京天安门", cache=True)
    monkeypatch.setattr(Tokens, "of_words", None)
    charged = []
    monkeypatch.setattr("wenbench.features.tokenizer.charge", charged.append)
    assert cut(Tokenizer(), "北京天安门", cache=True) == first
    assert charged == [59]


def test_a_changed_text_or_dictionary_never_gets_a_stale_entry(cache, tmp_path):
    assert cut(Tokenizer(), "北京", "上海", cache=True) == [["北京"], ["上海"]]
    assert cut(Tokenizer(), "北", "京上海", cache=True) == cut(Tokenizer(), "北", "京上海")
    path = tmp_path / "words.txt"
    for word in ("蓝瘦香", "蓝瘦香菇"):
        path.write_text(f"{word} 99999", "utf-8")
        assert cut(Tokenizer(user_dict=path), "蓝瘦香菇", cache=True)[0][0] == word


def test_a_damaged_or_contended_cache_gives_the_same_words(cache):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: cut(Tokenizer(), "北京上海", cache=True), range(8)))
    assert results == [[["北京", "上海"]]] * 8
    [entry] = cache.iterdir()
    whole = entry.read_bytes()
    cut(Tokenizer(), "广州", cache=True)
    [other] = set(cache.iterdir()) - {entry}
    flipped = [
        whole[:at] + bytes([whole[at] ^ 9]) + whole[at + 1 :] for at in range(0, len(whole), 5)
    ]
    for damaged in (
        *flipped,
        whole[:100],
        b"",
        whole[whole.index(b"\x93NUMPY") :],
        other.read_bytes(),
    ):
        entry.write_bytes(damaged)
        assert cut(Tokenizer(), "北京上海", cache=True) == results[0]
    assert entry.read_bytes() != damaged


@pytest.mark.parametrize(
    "settings", [{"segmenter": "pkuseg"}, {"user_dict": "absent.txt"}, {"drop": ["emoji"]}]
)
def test_bad_settings_name_their_key(settings):
    with pytest.raises(UserError, match=f"tokenizer.{next(iter(settings))}"):
        Tokenizer(**settings)


def test_a_saved_tokenizer_says_when_its_segmenter_has_another_version(caplog):
    cut(tokenizer := Tokenizer(), "北京")
    state = tokenizer.state()
    assert state["version"] == version("rjieba")
    cut(Tokenizer.from_state(state), "北京")
    older = Tokenizer.from_state(state | {"version": "0.0.1"})
    cut(older, "北京", unit="char")
    assert not caplog.text
    assert cut(older, "北京") == cut(older, "北京") == [["北京"]]
    assert caplog.text.count("rjieba==0.0.1") == 1
    assert older.state()["version"] == "0.0.1"


@given(
    strategies.lists(strategies.text("北京大学生ab1.%+-,。 \t\r\n\0𠀀😀", max_size=12), max_size=6)
)
def test_texts_that_are_cut_together_get_the_words_that_each_gets_alone(texts):
    assert Tokens.cut_together(texts, rjieba.cut).lists() == list(map(rjieba.cut, texts))
