"""Client seeds as players type or paste them."""

import re
import unicodedata

_PADDING = re.compile(r"[\s\ufeff]*")


def tidy_client_seed(typed: str) -> str:
    """The text that is drawn from. Tidying it again changes nothing, so a verifier may be given either form."""

    def padding(text: str) -> int:
        return _PADDING.match(text).end()  # type: ignore[union-attr]

    return unicodedata.normalize("NFC", typed[padding(typed) : len(typed) - padding(typed[::-1])])
