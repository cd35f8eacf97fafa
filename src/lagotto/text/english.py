"""Whether a few words are in another language than English."""

import re

_ENGLISH = frozenset({"and", "the", "of", "for", "with", "about", "or", "to", "from", "how", "by"})
_JOINING = re.compile(
    r"und|oder|mit|von|der|die|das|im|zum?|zur|de|des|du|la|le|les|et|aux?|en|el|los|las|del|y|con"
    r"|para|di|della|e|il|per|da|do|dos|em|com|van|het|voor|och|og|av|ja|ve|i|w|z|na|dan"
)
_LAST_LATIN = "\u024f"
_SURE, _SURE_OF_A_NAME = 12.0, 25.0
"""By how much another language must be likelier than English, as a log of the odds."""
_PHRASE = 3


def is_foreign(topic: str) -> bool:
    """In doubt it is not. A language guesser alone takes "quantum physics" for Latin."""
    words = re.findall(r"[^\W\d_]+", topic)
    lowered, letters = [word.lower() for word in words], "".join(words)
    if not words or not _ENGLISH.isdisjoint(lowered):
        return False
    if 2 * sum(letter > _LAST_LATIN for letter in letters) > len(letters):
        return True
    has_signs = not letters.isascii() or any(map(_JOINING.fullmatch, lowered))
    is_phrase = any(len(part.split()) > _PHRASE for part in topic.split(","))
    if not (has_signs or is_phrase):
        return False
    import py3langid

    odds = dict(py3langid.rank(topic))
    long_words = [word for word in words if not _JOINING.fullmatch(word)]
    is_name = len(long_words) == len(words) > 1 and all(word[0].isupper() for word in words)
    bar = _SURE if has_signs and not is_name else _SURE_OF_A_NAME
    return bool(max(odds.values()) - odds["en"] >= bar)
