"""The options that a suggested command needs."""


def room_to_go_on(ended: str | None, pages: int, finds: int, size: int) -> list[str]:
    """The options without which the next run would end at once, as the last one did."""
    return {
        "max_pages": ["--max-pages", str(2 * pages)],
        "max_finds": ["--max-finds", str(2 * finds)],
        "max_bytes": ["--max-bytes", f"{2 * size // 1_000_000 + 1}MB"],
        "focus": ["--no-hard-focus", "--min-score", "none"],
    }.get(ended or "", [])
