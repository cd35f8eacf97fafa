"""The pages that the judge knows a crawl by."""

from lagotto.focus.judges.sketch import Sketch

_MOST = 250
_BELOW_HOST = (1 << 48) - 1


class Sample:
    """Up to `_MOST` pages that seemed unwanted, and as many that seemed wanted.

    An id is a hash, so keeping the lowest gives every page the same chance, whenever it came.
    """

    def __init__(self) -> None:
        self.sides: tuple[dict[int, Sketch], dict[int, Sketch]] = {}, {}

    def __len__(self) -> int:
        return sum(map(len, self.sides))

    def sketches(self) -> list[Sketch]:
        return [sketch for side in self.sides for sketch in side.values()]

    def offer(self, sketch: Sketch, wanted: bool) -> bool:
        """Returns whether it was taken."""
        self.sides[not wanted].pop(sketch.id, None)
        side = self.sides[wanted]
        side[sketch.id] = sketch
        if len(side) > _MOST:
            del side[max(side, key=_BELOW_HOST.__and__)]
        return sketch.id in side
