import pytest

from lagotto.extract.readers import html_of, read
from tests.support.documents import URL, html, urls

TEXTS = {
    "cp1252": "Le café où nous déjeunions était fermé; l'été dernier, à côté ça coûtait très cher.",
    "cp1251": "Вчера мы долго гуляли по городу, а потом пили чай и говорили о новых книгах.",
    "koi8_r": "Вчера мы долго гуляли по городу, а потом пили чай и говорили о новых книгах.",
    "cp932": "昨日は友達と公園を散歩しました。天気がとても良くて、たくさんの花が咲いていました。",
    "euc_jp": "昨日は友達と公園を散歩しました。天気がとても良くて、たくさんの花が咲いていました。",
    "iso2022_jp": "昨日は友達と公園を散歩しました。",
    "cp949": "어제는 친구와 함께 공원을 산책했습니다. 날씨가 좋았고 많은 꽃이 피어 있었습니다.",
    "gbk": "昨天我和朋友一起在公园里散步。天气非常好，我们看到了很多美丽的花，大家都很高兴。",
    "utf-8": "Dün arkadaşımla parkta yürüdük; hava çok güzeldi.",
}


@pytest.mark.parametrize("codec", TEXTS)
def test_an_undeclared_encoding_is_guessed(codec):
    page = f"<p>{TEXTS[codec]}</p>" * 3
    assert html(page.encode(codec)).text.split("\n")[0] == TEXTS[codec]


@pytest.mark.parametrize(
    ("header", "body", "title"),
    [
        ("iso-8859-1", b"\xef\xbb\xbf<title>na\xc3\xafve", "naïve"),
        ("utf-8", "<title>naïve".encode("utf-16"), "naïve"),
        ("utf-8", b"<meta charset=koi8-r><title>na\xc3\xafve", "naïve"),
        ('"ISO-8859-1"', b"<title>\x93a\x94 \x80", "“a” €"),
        ("us-ascii", b"<title>sm\xf6r", "smör"),
        ("nonsense", b"<meta charset=latin1><title>sm\xf6r", "smör"),
        ("rot13", b"<title>abc", "abc"),
        ("", b"<meta charset=utf-16><title>sm\xc3\xb6r", "smör"),
        ("", b"<!--" + b"-x" * 2000 + b"--><meta charset=koi8-r><title>\xc4\xc1", "да"),
        ("", b'<?xml version="1.0" encoding="ISO-8859-9"?><html><title>\xfe', "ş"),
        ("Shift_JIS", b"<title>\x87\x40", "①"),
        ("gb2312", "<title>镕".encode("gbk"), "镕"),
        ("ks_c_5601-1987", "<title>똠".encode("cp949"), "똠"),
        ("utf-8", b"<title>a\xffb", "a\ufffdb"),
    ],
)
def test_the_bom_beats_the_header_which_beats_the_page(header, body, title):
    headers = [("content-type", f"text/html; Charset={header}")]
    assert read(URL, headers, body).title == title
    assert html_of(headers, body).endswith(title)


def test_a_query_is_in_the_encoding_of_its_own_page():
    link = b'<a href="/caf&eacute;/&#9733;?q=&eacute;&#9733;">x</a>'
    assert urls(html(b"<meta charset=latin1>" + link)) == [
        "/caf%C3%A9/%E2%98%85?q=%E9%26%239733%3B"
    ]
    assert urls(html(b"<meta charset=utf-8>" + link)) == ["/caf%C3%A9/%E2%98%85?q=%C3%A9%E2%98%85"]
