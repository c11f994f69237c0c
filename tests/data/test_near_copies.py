import random
from importlib import resources

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from wenbench.data.duplicates import components, link_graph
from wenbench.data.near_copies import near_copy_groups

HEADLINES = [
    line.split("\t")[1]
    for line in (resources.files("wenbench.data") / "samples" / "headlines.tsv")
    .read_text("utf-8")
    .splitlines()
]


def ideographs(count, rng):
    return "".join(chr(rng.randrange(0x4E00, 0x9FA5)) for _ in range(count))


def jaccard(first, second):
    ours, theirs = ({text[at : at + 2] for at in range(len(text) - 1)} for text in (first, second))
    return len(ours & theirs) / len(ours | theirs)


@pytest.mark.parametrize("length", [30, 300, 6000])
def test_groups_agree_with_the_exact_similarity(length):
    rng, texts = random.Random(0), []
    for _ in range(60):
        text, changed = ideographs(length, rng), rng.randrange(length * 2 // 3)
        texts += [text, ideographs(changed, rng) + text[: length - changed]]
    groups = near_copy_groups(texts)
    exact = np.array([jaccard(*pair) for pair in zip(texts[::2], texts[1::2], strict=True)])
    together = groups[::2] == groups[1::2]
    assert together[exact > 0.62].all() and not together[exact < 0.3].any()
    assert min((exact > 0.62).sum(), (exact < 0.3).sum()) > 5
    assert len(set(groups[::2])) == 60


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("您尾号1234的卡于3月5日消费356.20元", "您尾号87的卡于11月20日消费9元", True),
        (
            "尊敬的张三,您的包裹已到达驿站请及时领取",
            "尊敬的欧阳娜,您的包裹已到达驿站请及时领取",
            True,
        ),
        ("Your parcel SF81A has left our depot", "your parcel, ZT9, has left our depot!", True),
        ("11 502 73 4 95 61 7 88 90 12 3", "11 502 73 4 95 61 7 88 90 12 45", True),
        ("11 502 73 4 95 61 7 88 90 12 3", "21 205 37 5 59 16 8 77 19 21 4", False),
        (
            "亲爱的王小明,您购买的无线蓝牙耳机已由仓库发出,请留意查收",
            "亲爱的李华,您购买的儿童纯棉秋季外套已由仓库发出,请留意查收",
            True,
        ),
        (
            "Tom, your parcel has left our depot today",
            "Mei: your parcel has left our depot today",
            True,
        ),
        ("张三您的快递已签收", "李四您的快递已签收", True),
        ("这个酒店很好", "这个酒店很差", False),
        ("文本1", "文本2", False),
        ("", "!!", False),
    ],
)
def test_what_counts_as_a_near_copy(first, second, alike):
    assert near_copy_groups([first, second]).tolist() == [0, 0 if alike else 1]


def test_different_headlines_stand_alone_even_inside_a_form():
    texts = list(dict.fromkeys(HEADLINES))[:600]
    assert near_copy_groups(texts).max() == 599
    forms = [f"客户来电反映{text},请相关部门尽快核实处理并在三个工作日内回复客户" for text in texts]
    groups = near_copy_groups([*forms, forms[5].replace("反映", "反映说")])
    assert groups.max() >= 595 and groups[-1] == groups[5]


def test_a_chain_is_cut_and_a_large_template_is_not():
    rng = random.Random(0)
    ribbon, template = ideographs(1030, rng), ideographs(30, rng)
    chain = [ribbon[start : start + 30] for start in range(1000)]
    groups = near_copy_groups(chain + [ideographs(3, rng) + template for _ in range(400)])
    assert 10 < np.bincount(groups[:1000]).max() < 40
    assert len(set(groups[1000:])) == 1


def test_no_texts_have_no_groups():
    assert near_copy_groups([]).tolist() == []


@pytest.mark.parametrize("links", [0, 100, 300, 1000])
def test_components_are_scipys(links):
    rng = np.random.default_rng(links)
    path = rng.permutation(600)[: links // 2 + 1]
    ours, theirs = rng.integers(600, size=(2, links))
    for graph in (link_graph(ours, theirs, 600), link_graph(path[1:], path[:-1], 600)):
        np.testing.assert_array_equal(components(graph), connected_components(graph)[1])
