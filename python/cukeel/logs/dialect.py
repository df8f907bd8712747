"""The patterns of the rules: regular expressions that forgive wrapping and cannot run away.

docs/explain.md describes the dialect.
"""

import re
from collections.abc import Mapping
from functools import cached_property

LONGEST_RUN = 400
VERBATIM = r"\\.|\[(?:\\.|[^\]\\])+\]|(?<=\()\?P<\w+>"
REFERENCE = re.compile(rf"{VERBATIM}|\{{(?P<term>[a-z_]+)\}}|<(?P<field>[a-z_]+)(:(?P<kind>\w+))?>")
SHORTHAND = re.compile(rf"""{VERBATIM}|\.\.\.|[ '"*+]""")
MEANING = {
    " ": r"\s?",
    "'": r"(?:\s?'\s?)?",
    '"': r"(?:\s?'\s?)",
    "...": r"[\s\S]{0,200}?",
    "*": f"{{0,{LONGEST_RUN}}}",
    "+": f"{{1,{LONGEST_RUN}}}",
}
REPEAT = r"[?*]|\{[\d,]+\}"
INNERMOST_GROUP = re.compile(rf"\((\?:|(?P<special>\?))?(?P<body>[^()]*)\)(?P<repeat>{REPEAT})?")


class Pattern:
    def __init__(self, source: str, terms: Mapping[str, str]) -> None:
        self.source = source
        self._terms = terms

    @cached_property
    def regex(self) -> re.Pattern[str]:
        plain = SHORTHAND.sub(lambda token: MEANING.get(token[0], token[0]), self._expanded)
        return re.compile(plain, re.IGNORECASE | re.MULTILINE)

    @cached_property
    def keywords(self) -> list[set[str]]:
        """Sets of words in lower case. Every match holds at least one word of each set."""
        groups: list[list[set[str]]] = []

        def fold(group: re.Match[str]) -> str:
            is_required = not group["special"] and not group["repeat"]
            groups.append(keywords_of(group["body"], groups) if is_required else [])
            return f"\0{len(groups) - 1}\0"

        text, folded = re.sub(VERBATIM, " ", self._expanded).lower(), 1
        while folded:
            text, folded = INNERMOST_GROUP.subn(fold, text)
        return keywords_of(text, groups)

    @cached_property
    def _expanded(self) -> str:
        return REFERENCE.sub(self._expand, self.source)

    def _expand(self, token: re.Match[str]) -> str:
        name = token["term"] or token["kind"] or token["field"]
        if not name:
            return token[0]
        term = REFERENCE.sub(self._expand, self._terms[name])
        return f"(?P<{token['field']}>{term})" if token["field"] else f"(?:{term})"


def keywords_of(text: str, groups: list[list[set[str]]]) -> list[set[str]]:
    """The same for a text whose groups have been replaced by their numbers in `groups`."""
    branches = []
    for branch in text.split("|"):
        words = re.findall(r"[^\W\d]{2,}", re.sub(rf".({REPEAT})", " ", branch))
        inner = (groups[int(number)] for number in branch.split("\0")[1::2])
        branches.append([*({word} for word in words), *(one for many in inner for one in many)])
    if len(branches) == 1:
        return branches[0]
    if not all(branches):
        return []
    most_telling = (max(branch, key=lambda words: min(map(len, words))) for branch in branches)
    return [{word for words in most_telling for word in words}]
