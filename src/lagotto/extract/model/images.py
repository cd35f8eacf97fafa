"""The address of an image, also of one that a script would load later."""

from selectolax.lexbor import LexborNode

from lagotto.extract.links import Resolver, srcset_urls

_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-original-src", "data-url")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLACEHOLDERS = ("blank.", "spacer.", "placeholder", "pixel.", "transparent.", "1x1.", "loading.")


def image_source(image: LexborNode, resolver: Resolver) -> str:
    """Empty for a spacer, a tracking pixel, or an image that is only inline data."""
    values = image.attributes
    for name in _LAZY:
        if (reference := values.get(name)) and not reference.startswith("data:"):
            return resolver.resolve(reference)
    if values.get("width") in ("0", "1") or values.get("height") in ("0", "1"):
        return ""
    reference = (values.get("src") or "").strip()
    is_stand_in = reference.rpartition("/")[2].startswith(_PLACEHOLDERS)
    if reference and not reference.startswith("data:") and not is_stand_in:
        return resolver.resolve(reference)
    picture = image.parent
    sources = picture.css("source") if picture and picture.tag == "picture" else []
    for node in (image, *sources):
        for name in _SETS:
            references = srcset_urls((node.attributes.get(name) or "")[:10_000])
            if references and (url := resolver.resolve(references[-1])):
                return url
    return ""
