"""Tells a page's sentences from its menus, tables and captions, by the look of each line."""

import re

_SHORTEST_SENTENCE = 25
_SENTENCE_END = re.compile(r"[.!?。！？।؟]\W{0,3}$")
_READ = 20_000
_GIST = 900


def split_prose(text: str) -> tuple[str, str]:
    """The lines that read as sentences, and the other lines, from the start of a text."""
    sentences: list[str] = []
    others: list[str] = []
    for line in text[:_READ].split("\n"):
        (sentences if is_prose(line) else others).append(line)
    return "\n".join(sentences), "\n".join(others)


def is_prose(line: str) -> bool:
    if len(line) < _SHORTEST_SENTENCE or not (len(line) > 2000 or _SENTENCE_END.search(line[-4:])):
        return False
    words = line[:400].split()
    return 2 * sum(word[0].isupper() or not word[0].isalpha() for word in words) < len(words)


def gist(title: str, text: str) -> str:
    """The title and the first sentences: as much of a page as an embedding model reads."""
    sentences, others = split_prose(text)
    return f"{title[:200]}. {sentences[:_GIST]} {others[:_GIST]}".strip(". ")[:_GIST]
