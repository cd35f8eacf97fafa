"""Looking into a finished crawl."""

import gzip

import lagotto


def run(seed, out, **options):
    """Crawls with no delay, and gives the pages by their URL with the seed's taken off."""
    with lagotto.crawl(seed, out=out, **{"delay": 0, **options}) as crawl:
        pages = list(crawl.pages())
        for page in pages:
            assert page.text is not None, "the text is read while the folder is open"
    return {page.url.removeprefix(str(seed)): page for page in pages}


def stored_bytes(out):
    """Everything in a crawl folder, with the WARC files unpacked."""
    files = [path for path in out.rglob("*") if path.is_file()]
    return b"".join(
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for path in files
    )
