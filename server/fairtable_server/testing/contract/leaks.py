"""Searching what was shown for what should have been hidden."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator

from fairtable_server.testing.api import to_json


def shows_seed(shown: object, seed: str) -> bool:
    """As text in either case, or in base64. A third of it is enough to count."""
    text = to_json(shown).decode()
    encoded = [
        encode(form[shift:])[:24].decode()
        for form in (seed.encode(), bytes.fromhex(seed))
        for encode in (base64.b64encode, base64.urlsafe_b64encode)
        for shift in range(3)
    ]
    return any(seed[start : start + 20] in text.lower() for start in (0, 20, 40)) or any(e in text for e in encoded)


def _words(value: object, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _words(part, f"{path}.{name}")
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _words(part, path)
    else:
        yield from ((path, word) for word in re.findall(r"\w+(?:\.\d+)?", str(value).lower()))


def places_showing(shown: object, name: str, hidden: object) -> set[str]:
    """Where the hidden words stand side by side in any order, in a field, a list or a text.

    One round's answer holds coincidences. A place that shows it in every round is a leak.
    """
    wanted = sorted(word for _, word in _words(hidden, ""))
    by_path = defaultdict(list)
    for path, word in _words(shown, name):
        by_path[path].append(word)
    return {
        f"{path}, {side} word {place}"
        for path, words in by_path.items()
        for start in range(len(words) - len(wanted) + 1)
        if wanted and sorted(words[start : start + len(wanted)]) == wanted
        for side, place in (("from", start + 1), ("up to last but", len(words) - len(wanted) - start))
    }
