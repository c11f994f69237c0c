import pickle
from collections import Counter

import numpy as np
import pytest
import rjieba
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from wenbench import TextVectorizer, Tokenizer, UserError, WeightedNaiveBayes
from wenbench.features import tokenizer
from wenbench.features.counting import keys, term_scores, weights

TEXTS = st.lists(st.text("北京天安门好ab1😀", max_size=12), min_size=1, max_size=12)


@pytest.fixture(scope="module")
def headlines(small_corpus):
    lines = small_corpus.read_text("utf-8").splitlines()
    labels, texts = zip(*(line.split("\t") for line in lines), strict=True)
    # Han characters only, so that cleaning leaves the references nothing to differ in.
    return ["".join(c for c in text if "一" <= c <= "鿿") for text in texts], np.array(labels)


@pytest.fixture(scope="module", autouse=True)
def tiny_blocks():
    """So that these small inputs cross every block boundary, on threads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokenizer, "BLOCK_CHARACTERS", 40)
        patch.setattr(keys, "_TALLIES_BEFORE_MERGING", 10)
        patch.setattr(weights, "_CELLS_IN_CACHE", 50)
        patch.setattr(term_scores, "_CELLS_AT_ONCE", 500)
        yield


def by_name(matrix, names):
    return matrix.toarray()[:, np.argsort(names)], sorted(names)


def assert_same_matrix(ours, reference, train, new):
    fitted = ours.fit_transform(train), reference.fit_transform(train)
    for got, wanted in (fitted, (ours.transform(new), reference.transform(new))):
        got, names = by_name(got, ours.get_feature_names_out())
        wanted, wanted_names = by_name(wanted, reference.get_feature_names_out())
        assert names == wanted_names
        np.testing.assert_allclose(got, wanted, atol=1e-6)


@given(TEXTS.filter(any), TEXTS, st.integers(1, 5), st.booleans())
def test_character_tfidf_is_scikit_learns(train, new, longest, sublinear):
    ours = TextVectorizer(words=0, chars=longest, sublinear=sublinear)
    reference = TfidfVectorizer(analyzer="char", ngram_range=(1, longest), sublinear_tf=sublinear)
    assert_same_matrix(ours, reference, train, new)


@pytest.mark.parametrize("weighting", ["counts", "presence"])
def test_word_ngrams_are_scikit_learns_with_one_character_words_kept(headlines, weighting):
    texts = [*headlines[0][:60], "我的我的书"]
    ours = TextVectorizer(words=2, chars=0, weighting=weighting)
    reference = CountVectorizer(
        tokenizer=rjieba.cut, token_pattern=None, ngram_range=(1, 2), binary=weighting == "presence"
    )
    assert_same_matrix(ours, reference, texts, headlines[0][60:90])
    assert "的" in ours.get_feature_names_out()


@given(TEXTS.filter(any), st.integers(1, 3))
def test_min_count_keeps_exactly_the_frequent_ngrams(texts, least):
    texts = texts + texts[:1] * 2 + ["北"] * 3
    seen = Counter(t[i : i + n] for t in texts for n in (1, 2, 3) for i in range(len(t) - n + 1))
    kept = TextVectorizer(words=0, chars=3, min_count=least).fit(texts).get_feature_names_out()
    assert sorted(kept) == sorted(term for term, count in seen.items() if count >= least)


def test_the_mix_of_terms_follows_the_language():
    chinese = TextVectorizer().fit(["苹果发布iPhone新机"]).get_feature_names_out()
    assert {"苹果", "果发", "iphone"} <= set(chinese)
    english = TextVectorizer().fit(["Power converter"]).get_feature_names_out()
    assert list(english) == ["converter", "power", "power converter"]


def test_long_chinese_documents_get_words_only_when_asked():
    document = ["天安门广场" * 500]
    assert "天安门广场" not in TextVectorizer().fit(document).get_feature_names_out()
    for asking in ({"words": 1}, {"chars": 0}, {"tokenizer": Tokenizer(user_dict=["蓝瘦香菇"])}):
        assert "天安门广场" in TextVectorizer(**asking).fit(document).get_feature_names_out()


def test_a_fixed_vocabulary_gives_its_words_in_order_even_if_jieba_would_cut_them():
    vectorizer = TextVectorizer(vocabulary=["蓝瘦香菇", "北京", "上海"], weighting="counts")
    assert vectorizer.fit_transform(["北京蓝瘦香菇北京"]).toarray().tolist() == [[1, 2, 0]]


def test_information_gain_is_mutual_information_with_presence(headlines):
    texts, labels = headlines[0][:200], headlines[1][:200]
    counts = TextVectorizer(words=0, chars=1, weighting="counts").fit_transform(texts)[:, :150]
    targets = np.unique(labels, return_inverse=True)[1]
    gain, entropy = term_scores.presence_information(counts, targets, equal_classes=False)
    present = counts.toarray().T > 0
    np.testing.assert_allclose(gain, [mutual_info_score(p, labels) for p in present], atol=1e-12)
    np.testing.assert_allclose(entropy, [mutual_info_score(p, p) for p in present], atol=1e-12)


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"select": "information_gain", "keep": 2}, "股球"),
        ({"select": "chi2", "keep": 2}, "股球"),
        ({"select": "frequent", "keep": 2}, "股球"),
        ({"top_tfidf": 1}, "的"),
        ({"top_tfidf": 2, "select": "information_gain", "keep": 2}, "球"),
    ],
)
def test_selection(settings, kept):
    texts = ["球球的的的甲", "球球的的的乙", "球的的的", "股的的的甲", "股的的的乙", "股的的的"]
    vectorizer = TextVectorizer(words=0, chars=1, **settings).fit(texts, list("aaabbb"))
    assert set(vectorizer.get_feature_names_out()) == set(kept)


def test_it_works_in_a_grid_search_and_survives_a_pickle(headlines):
    texts, labels = headlines
    pipeline = make_pipeline(TextVectorizer(weighting="counts"), WeightedNaiveBayes())
    grid = {"textvectorizer__chars": [0, 1], "weightednaivebayes__alpha": [0.1]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(texts, labels)
    assert search.best_params_["textvectorizer__chars"] == 1
    assert search.best_score_ > 0.75
    assert (pickle.loads(pickle.dumps(search)).predict(texts) == search.predict(texts)).all()


def test_mistakes_are_named():
    with pytest.raises(UserError, match="list"):
        TextVectorizer().fit("一条新闻")
    with pytest.raises(UserError, match="labels"):
        TextVectorizer(select="chi2").fit(["一条新闻"])
    with pytest.raises(UserError, match="no terms"):
        TextVectorizer().fit(["", " "])


def test_articles_lose_their_words_only_in_a_huge_corpus(monkeypatch):
    def has_words(texts):
        return "北京大学" in TextVectorizer().fit(texts).get_feature_names_out()

    articles, titles = ["北京大学开学了。" * 100] * 3, ["北京大学开学了。"] * 300
    assert has_words(articles)
    monkeypatch.setattr("wenbench.features.counting.counts._CHARACTERS_OF_A_HUGE_CORPUS", 2000)
    assert not has_words(articles)
    assert has_words(titles)


def test_a_huge_corpus_gets_the_counts_that_it_would_get_anyway(monkeypatch):
    texts = ["北京大学开学了", "", "大学生开学"] * 50
    usual = TextVectorizer(chars=3).fit_transform(texts).toarray()
    monkeypatch.setattr("wenbench.features.counting.counts._CHARACTERS_OF_A_HUGE_CORPUS", 10)
    np.testing.assert_array_equal(TextVectorizer(chars=3).fit_transform(texts).toarray(), usual)
