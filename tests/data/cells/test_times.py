import numpy as np
import pytest

from wenbench.core.errors import UserError
from wenbench.data.cells.times import read_times


def read(cells):
    return read_times(cells, [f"a.csv:{line}" for line in range(2, len(cells) + 2)])


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-06-01", "2024/6/2", "2024.6.3", "2024年6月4日", "20240605", "45449", "2024-6-10"],
        [
            "2024年6月7日 上午9:30",
            "2024-06-07 10:00:00",
            "2024/6/7 下午 2:01:02",
            "2024年6月7日16时5分",
        ],
        [
            "Jun 8, 2024",
            "9-Jun-24",
            "2024年6月11号 星期二",
            "２０２４／６／１２",
            "24年6月13日",
            "Jul-24",
        ],
        ["2024-06-10T08:00:00+08:00", "2024-06-10T01:00:00Z"],
        ["2023年", "2024.6", "2024年7月", "2024-8", "2024.10"],
        ["1/6/2024", "1/13/2024 2:30 PM", "2/1/2024"],
        ["2/1/2024", "13/1/2024", "1.2.2024"],
        ["12/20/23", "1/5/24", "2/1/24"],
        ["24/6/1", "24/6/20", "24/7/3"],
        ["45444", "45444.5", "45500"],
        ["999999999", "1717200000"],
    ],
)
def test_dates_are_put_in_order(cells):
    assert (np.diff(read(cells)) > 0).all()


def test_one_day_is_the_same_however_it_is_written_and_a_blank_is_none():
    *days, blank = read(["2024-06-01 00:00:00", "2024/6/1", "2024年06月01日", "45444", " "])
    assert len(set(days)) == 1 and np.isnan(blank)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["2024-01-01", "昨天"], "a.csv:3 has '昨天'"),
        (["2024-02-30", "2024-01-01"], "a.csv:2"),
        (["6月1日", "6月2日"], "with its year"),
        (["13/1/2024", "1/13/2024"], "not a date like the others"),
        (["1/2/2024", "2/1/2024"], "day can't be told from the month"),
    ],
)
def test_what_is_no_sure_date_is_refused(cells, words):
    with pytest.raises(UserError, match=words):
        read(cells)
