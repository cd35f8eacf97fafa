import pytest

from lagotto.core.errors import UsageError
from lagotto.core.tables import delimiter_of, read_rows
from lagotto.core.textfiles import decode_text


@pytest.mark.parametrize(
    ("lines", "delimiter"),
    [
        (["http://x/a;1", "http://x/b;0", "http://x/c"], ";"),
        (["http://x/a,1", "http://x/b,c,1", "http://x/d,0"], ","),
        (["http://x/a,b\t1", "http://x/c,d\t0"], "\t"),
        (['url,"note; if any"'], ","),
        (["http://x/a", "http://x/b,c"], ""),
        ([], ""),
    ],
)
def test_the_delimiter_is_the_one_that_most_lines_have(lines, delimiter):
    assert delimiter_of(lines) == delimiter


def test_rows_keep_the_numbers_of_their_lines():
    rows = read_rows(['a, "b,c" ', ",", "", "d"], ",", "t.csv", first_line=3)
    assert list(rows) == [(3, ["a", "b,c"]), (6, ["d"])]


def test_a_row_that_cannot_be_read_is_named():
    with pytest.raises(UsageError, match=r"t\.csv, line 2: field larger"):
        list(read_rows(["a", "b" * 200_000], ",", "t.csv"))


def test_a_short_ascii_file_is_not_taken_for_utf_16():
    assert decode_text(b"~e-=EK2]L?*o!b") == "~e-=EK2]L?*o!b"
