"""When two spellings of a name are the same player."""

import re
import unicodedata

# Joiners, fillers and variation selectors. Persian, Mongolian and emoji need them, but they show as nothing,
# so they do not tell two names apart.
INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200c\u200d\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


def fold_name(name: str) -> str:
    """The same whatever the letter case, the spacing and the Unicode composition."""
    decomposed = unicodedata.normalize("NFKD", INVISIBLE.sub("", name))
    return " ".join(unicodedata.normalize("NFKC", decomposed.casefold()).split())
