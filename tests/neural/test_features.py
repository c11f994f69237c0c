import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wenbench.core.errors import UserError
from wenbench.features.ragged import FIRST_TERM, PADDING, UNKNOWN, Ragged
from wenbench.features.sequences import Sequences
from wenbench.features.tokenizer import Tokenizer
from wenbench.features.vectors import read_vectors

TEXTS = st.lists(st.text("甲乙丙a🙂", max_size=9), min_size=1, max_size=6)


@given(TEXTS, TEXTS, st.sampled_from([(1, 1), (1, 3), (2, 2)]), st.integers(1, 9))
def test_ids_spell_out_each_texts_ngrams(train, texts, ngrams, limit):
    orders = range(ngrams[0], ngrams[1] + 1)
    features = Sequences(Tokenizer(), ngrams=ngrams, max_length=limit)
    features.fit_transform(train)
    features = Sequences.from_state(features.state())
    padded = features.transform(texts).padded(np.arange(len(texts)))
    assert padded.max() < features.size
    for text, ids in zip((text[:limit] for text in texts), padded, strict=True):
        present = [
            text[at : at + n] for at in range(len(text)) for n in orders if at + n <= len(text)
        ]
        known = [term for term in present if any(term in seen[:limit] for seen in train)]
        assert features.names(ids[ids >= FIRST_TERM]) == known
        assert np.sum(ids != PADDING) == max(1, len(text) * len(orders))


@given(st.lists(st.integers(0, 40), min_size=1, max_size=6).map(np.array), st.integers(1, 12))
def test_pieces_cover_each_text_and_never_cross_into_another(lengths, limit):
    whole = Ragged.end_to_end(np.arange(lengths.sum()), lengths, limit)
    pieces, rows, shares = whole.all_pieces()
    assert pieces.lengths.max() <= limit
    assert pieces.starts.tolist() == (np.cumsum(pieces.lengths) - pieces.lengths).tolist()
    assert np.bincount(rows, pieces.lengths).tolist() == lengths.tolist()
    np.testing.assert_allclose(np.bincount(rows, shares), 1)

    drawn = whole.draw_pieces(np.random.default_rng(0))
    assert drawn.lengths.tolist() == np.minimum(lengths, limit).tolist()
    assert (drawn.starts >= whole.starts).all()
    assert (drawn.starts + drawn.lengths <= whole.starts + lengths).all()


def test_words_are_numbered_and_rare_ones_are_unknown():
    features = Sequences(Tokenizer(), "word", min_count=2)
    ids = features.fit_transform(["北京大学", "喜欢北京大学"]).ids
    assert ids.tolist() == [FIRST_TERM, UNKNOWN, FIRST_TERM]
    assert features.tokens("喜欢上海") == ["喜欢", "上海"]


@pytest.mark.parametrize(
    "bad", [{"unit": "byte"}, {"max_length": 0}, {"ngrams": 2}, {"ngrams": [2, 1]}]
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(UserError, match=f"features.{next(iter(bad))}"):
        Sequences(Tokenizer(), **bad)


@pytest.mark.parametrize("name", ["v.txt", "v.vec.gz", "v.bin", "v.bin.gz"])
def test_vectors_written_by_gensim_are_read(tmp_path, name):
    written = pytest.importorskip("gensim.models").KeyedVectors(3)
    written.add_vectors(["中国", "the", "。"], np.random.default_rng(0).normal(size=(3, 3)))
    written.save_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    words, vectors = read_vectors(tmp_path / name)
    assert words == written.index_to_key
    np.testing.assert_array_equal(vectors, written.vectors)


def test_vectors_take_the_form_of_cleaned_text(tmp_path):
    file = tmp_path / "v.txt"
    file.write_bytes(
        "\ufeff4 2\r\nＮＢＡ 1 2 \r\nnba 0 0\r\nnew york 3 4\r\n别的 5 6\r\n\r\n".encode()
    )
    words, vectors = read_vectors(file, {"nba", "new york", "没有"})
    assert (words, vectors.tolist()) == (["nba", "new york"], [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.txt", b""),
        ("v.txt", b"a 1 2\n"),
        ("v.txt", b"1 2\na 1\n"),
        ("v.txt", b"1 2\na 1 x\n"),
        ("v.txt", b"1 2\na 1 nan\n"),
        ("v.bin", b"2 1\na \0\0\0\0"),
        ("v.gz", gzip.compress(b"1 2\na 1 2\n", mtime=0)[:-9]),
    ],
)
def test_a_damaged_vectors_file_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match="word2vec format"):
        read_vectors(tmp_path / name)
