"""The catalogues against the source, and what `retold` makes of stored sentences."""

import re
import runpy
from collections import Counter
from pathlib import Path

import pytest

from wenbench.core.translation import _, language, ngettext, retold

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "messages.py"))
MESSAGES = list(SCRIPT["in_catalogues"]("zh"))
FIXED = re.compile(r"\{[^}]*\}|%\(\w+\)s|</?\w+>|\b[a-z_.]+=[\w,]+|\w+, \d{4}")


def forms(text):
    return [text] if isinstance(text, str) else text


def test_each_message_is_in_one_catalogue_and_no_other_is():
    counts = Counter(message.id for message in MESSAGES)
    assert set(counts) == SCRIPT["in_source"]()
    assert [message for message, count in counts.items() if count > 1] == []


def test_each_translation_keeps_its_placeholders_markup_settings_and_citations():
    for message in MESSAGES:
        assert not message.fuzzy, message.id
        for translation in forms(message.string):
            assert translation, message.id
            assert set(FIXED.findall(translation)) == set(FIXED.findall(forms(message.id)[0]))


def test_every_stored_sentence_is_known_by_its_english():
    def filled(message, count):
        return re.sub(r"\{(\w+)\}", lambda m: count if "_count" in m[1] else "甲", message)

    stored = [each for each in MESSAGES if re.search(r"_(count|phrases?|clauses)\}", str(each.id))]
    assert len(stored) > 20
    with language("zh"):
        for message in stored:
            told = retold(filled(message.id, "1,200 older rows"))
            assert told.replace(" ", "") == filled(message.string, "1,200").replace(" ", "")


@pytest.mark.parametrize(
    ("stored", "told"),
    [
        (
            "Read a.csv: 1 row (gb18030, separated by ',', with a header).",
            "已读取 a.csv：1 行（gb18030，以 ',' 分隔，有表头）。",
        ),
        ("Columns: text = label; label = {x}.", "各列的用途：文本 = label；标签 = {x}。"),
        ("Left out 2 rows without a date: a:3, a:4", "剔除了 2 条缺少日期的样本：a:3, a:4"),
        ("A note of the user's own, with {braces}.", "A note of the user's own, with {braces}."),
        ("Columns: text = column 1, 2.", "各列的用途：文本 = 列号 1, 2。"),
        ("", ""),
    ],
)
def test_a_stored_sentence_is_retold_with_the_users_text_intact(stored, told):
    assert retold(stored) == stored
    with language("zh"):
        assert retold(stored) == told


def test_spaces_set_off_latin_values_only_and_the_language_ends_with_its_block():
    message = "Warning about {name}: {flag}."
    with language("zh"):
        assert _(message, name="svm", flag="x") == "注意，svm 存在问题：x。"
        assert _(message, name="甲 乙", flag="{x}") == "注意，甲 乙存在问题：{x}。"
        assert ngettext("{n} run", "{n} runs", 2) == "2 次运行"
    assert ngettext("{n} run", "{n} runs", 2) == "2 runs"
