import pytest

from lagotto.compare.labels import read_wanted
from lagotto.core.errors import UsageError

A, B, C = "http://x.example/a", "http://x.example/b,_c", "http://x.example/c"


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, label=None, encoding="utf-8"):
        (tmp_path / "labels").write_bytes(text.encode(encoding))
        return read_wanted(tmp_path / "labels", label)

    return save_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}\n",
        f"# Mine\r\n\r\n  HTTP://X.example/a#top \r\n{B}",
        f'url\n"{A}"\n"{B}"\n',
        f"{A}\tyes\n{B}\tYES\n{C}\tno\n",
        f"{A} 1\n{B} 1\n{C} 0\n",
        f'"{A}" 1\n"{B}" 1\n"{C}" 0\n',
        f'url,label\n{A},1\n"{B}",1\n{C},0\n',
        f"My pages;;\n;;\nTitle;Relevant;URL\nOne;TRUE;{A}\nTwo;TRUE;{B}\nThree;FALSE;{C}\n;;\n",
        f"url\twanted\n{A}\tx\n{B}\tx\n{C}\t\n",
    ],
)
def test_lists_and_tables_read_alike_however_they_were_saved(read, text, encoding):
    assert read(text, encoding=encoding) == {A, B}


def test_a_list_whose_urls_all_have_commas_needs_quotes(read):
    with pytest.raises(UsageError, match="put quotes around"):
        read(f"{B}\n{B}2\n")
    assert read(f'"{B}"\n"{B}2"\n') == {B, B + "2"}


def test_a_label_takes_in_those_below_it(read):
    text = f"url\tlabel\n{A}\tBirds\n{B}\tBirds/Wrens\n{C}\tBirdsong\n"
    assert read(text, "birds") == {A, B}


@pytest.mark.parametrize(
    ("text", "label", "message"),
    [
        ("", None, "has no URLs"),
        (f"url,label\n{A},\n", None, "No URL in the label file .* has a label"),
        (A, "Birds", "No URL in the label file .* has a label"),
        (f"{A},Birds\n{C},Fish\n", None, "such as 'Birds'. Name the wanted one"),
        (f"{A},Birds\n{C},Fish\n", "Brids", "Did you mean 'Birds'"),
        (f"{A},1,0\n{C},0,1\n", None, "several columns"),
        (f"{A},1\nhttp://[,1\n", None, "no URL in"),
    ],
)
def test_an_unclear_file_is_refused_with_the_fix(read, text, label, message):
    with pytest.raises(UsageError, match=message):
        read(text, label)
