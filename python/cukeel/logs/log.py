"""The cleaned log as one text to search."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from .dialect import Pattern
from .sieve import Line

REACH = 900  # How far a match may extend from the word that it is looked up by.
WIDEST_QUOTE = 450
# One character for one, so that an offset holds in both texts.
UNIFORM = str.maketrans(
    {**dict.fromkeys('"`‘’‚“”„«»「」´\ufffd', "'"), "：": ":", "\\": "/", "İ": "I"}  # noqa: RUF001
)


class Log:
    """`shown` has single blanks, and `text` also has only one kind of quote and of slash."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.lines = list(lines)
        texts = [" ".join(line.text.split()) for line in self.lines]
        self.starts = [0, *accumulate(len(text) + 1 for text in texts)]
        self.shown = "\n".join(texts)
        self.text = self.shown.translate(UNIFORM)
        self._lower = self.text.lower()
        self._found: dict[str, list[int]] = {}

    def line_index(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def line_span(self, start: int, end: int) -> tuple[int, int]:
        """The lines that hold a span, as far as they lie within reach."""
        first, last = self.line_index(start), self.line_index(max(start, end - 1))
        return max(self.starts[first], start - REACH), min(self.starts[last + 1] - 1, end + REACH)

    def quote(self, start: int, end: int) -> list[str]:
        """The lines that hold a span, or of long lines the part around it."""
        lines = self.lines[self.line_index(start) : self.line_index(max(start, end - 1)) + 1]
        if all(len(line.text) <= WIDEST_QUOTE for line in lines):
            return [line.text.replace("\t", " ") for line in lines]
        first, last = self.line_span(start, end)
        left = max(first, min(start - WIDEST_QUOTE // 3, last - WIDEST_QUOTE))
        right = min(last, max(left + WIDEST_QUOTE, end))
        text = "..." * (left > first) + self.shown[left:right] + "..." * (right < last)
        return text.split("\n")

    def matches(self, pattern: Pattern) -> Iterator[re.Match[str]]:
        """Searches only around the pattern's rarest words, which is many times faster."""
        if not pattern.keywords:
            yield from pattern.regex.finditer(self.text)
        elif all(map(self._count, pattern.keywords)):
            for start, end in self._surroundings(*sorted(pattern.keywords, key=self._count)[:2]):
                yield from pattern.regex.finditer(self.text, start, end)

    def _count(self, words: set[str]) -> int:
        return sum(len(self._places_of(word)) for word in words)

    def _surroundings(self, *keywords: set[str]) -> list[tuple[int, int]]:
        """Where a word of the first set has one of the last within reach."""
        rarest, others = self._places(keywords[0]), self._places(keywords[-1])
        spans: list[tuple[int, int]] = []
        for place in rarest:
            start, end = max(place - REACH, 0), place + REACH
            if bisect_left(others, start) < bisect_left(others, end):
                overlaps = spans and start <= spans[-1][1]
                spans.append((spans.pop()[0] if overlaps else start, end))
        return spans

    def _places(self, words: set[str]) -> list[int]:
        return sorted(place for word in words for place in self._places_of(word))

    def _places_of(self, word: str) -> list[int]:
        if word not in self._found:
            places = self._found[word] = []
            place = -1
            while (place := self._lower.find(word, place + 1)) >= 0:
                places.append(place)
        return self._found[word]
