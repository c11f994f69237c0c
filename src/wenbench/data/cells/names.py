"""What people call their columns, in English and Chinese."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

from wenbench.data.cells.cleaning import fold_widths

# A name, or a position counted from 0.
Column: TypeAlias = str | int

_TITLE = "title headline subject contenttitle 标题 题目"
_BODY = (
    "text txt texta content contents texts body sentence review comment document doc article "
    "abstract "
    "summary description message tweet query question utterance news "
    "文本 内容 正文 句子 语句 评论 文章 摘要 描述 新闻 问题 记录 留言 评语 文字"
)
_LABEL = (
    "label labels class category cat cate target y tag topic sentiment polarity intent type "
    "genre channel "
    "outcome decision result labeldesc labeldes labelname labelid classname classid categoryname "
    "categoryid 标签 类别 分类 类型 类 类目 类名 标注 情感 情绪 倾向 意图 主题 栏目 频道 结果 结论"
)
_MEANINGS = {
    word: kind
    for kind, words in (("title", _TITLE), ("body", _BODY), ("label", _LABEL))
    for word in words.split()
}
_ID = re.compile(
    r"(?i:(?:.*[\s_.-])?(?:id|uid|uuid|guid|idx|no\.?|docno)|index|#|unnamed: ?\d+|row|url|link)"
    r"|.*[a-z](?:Id|ID)|.*(?:编号|序号|学号|工号|单号|行号|索引|链接|网址)|.*[^\x00-\x7f](?i:id)|"
)
_DETAIL = re.compile(
    r"(?i).*(?:name|author|user|source|address|location|city|date|time|keywords?|tags|notes?"
    r"|remarks?|path|名称?|作者|用户|昵称|人|来源|单位|部门|地址|地点|日期|时间|关键[词字]|备注|路径)"
)
_PAIR_MARK = re.compile(r"(?:[12ab]|一|二|left|right)$")
_RATER = re.compile(r"(?i)expert|reviewer|rater|judge|referee|专家|评审人|评委|评审专家|专家姓名")


def plain(name: object) -> str:
    """A column's name without what people vary freely: case, width, spaces and underscores."""
    return re.sub(r"[\s_-]", "", fold_widths(str(name))).lower()


def is_usual(name: object) -> bool:
    return plain(name) in _MEANINGS


def meaning(name: object) -> str | None:
    """Whether a name is a usual one for a "title", a "body" or a "label"."""
    key = plain(name)
    # Compounds end in what they are: news_title, 新闻类别.
    last_word = re.split(r"[\s_-]", str(name).strip().lower())[-1]
    endings = (key, key.removesuffix("s"), last_word, key[-2:])
    return next((_MEANINGS[ending] for ending in endings if ending in _MEANINGS), None)


def is_label_itself(name: object) -> bool:
    return plain(name) in ("label", "标签")


def is_id(name: object) -> bool:
    """Blank names count, since that is how pandas and R head their row numbers."""
    return isinstance(name, str) and bool(_ID.fullmatch(fold_widths(name).strip()))


def is_detail(name: object) -> bool:
    """Whether a column says something about a text, such as its author, and is no text itself."""
    return is_id(name) or bool(_DETAIL.fullmatch(plain(name)))


def are_pair(first: object, second: object) -> bool:
    """text and text_b, or 句子1 and 句子2."""
    one, other = (_PAIR_MARK.sub("", plain(name)) for name in (first, second))
    return one == other != "" and isinstance(first, str)


def is_rater(name: object) -> bool:
    return bool(_RATER.fullmatch(plain(name)))


def unique(header: Iterable[object]) -> list[str]:
    seen: Counter[str] = Counter()
    columns: list[str] = []
    for position, cell in enumerate(header):
        name = str(cell).strip() or f"Unnamed: {position}"
        columns.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return columns
