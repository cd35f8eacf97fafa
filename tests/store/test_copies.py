import lagotto
from tests.support.server import page

BLURB = " ".join(f"Every kettle variety number {n} is very lovely to keep." for n in range(40))


def test_a_copy_is_its_own_page_again_once_its_original_has_another_price(serve, out):
    def kettle(price):
        return page(title="Kettle", text=f"{BLURB} It costs {price} pounds.")

    site = serve({"/": page("/a", "/b"), "/a": kettle(20), "/b": kettle(20)})
    crawl = lagotto.crawl(site.url, out, delay=0)
    assert crawl.page(site.url + "b").duplicate_of == site.url + "a"
    site.routes["/a"] = kettle(25)
    assert crawl.refresh(10).changed == 1
    assert (crawl.page(site.url + "b").duplicate_of, crawl.status().duplicates) == (None, 0)
