"""Players' names, as typed and as compared."""

import re
import unicodedata

from fairtable_server.core.errors import invalid, missing
from fairtable_server.core.ids import digest
from fairtable_server.core.players import INVISIBLE, fold_name

MAX_NAME_LENGTH = 64
ERASED_NAME = "(erased)"

# Normalising a long run of combining marks takes quadratic time, so longer input is refused unread.
_MAX_TYPED_LENGTH = 8 * MAX_NAME_LENGTH
_SPACES = re.compile("[ \xa0\u1680\u2000-\u200a\u202f\u205f\u3000]+")


def read_name(typed: str, field: str) -> str:
    """The name as it is stored and shown."""
    name = typed.removeprefix("\ufeff").strip()
    if len(name) <= _MAX_TYPED_LENGTH:
        name = _SPACES.sub(" ", unicodedata.normalize("NFC", name))
    if len(name) > MAX_NAME_LENGTH:
        raise invalid(field, f"must be at most {MAX_NAME_LENGTH} characters")
    visible = INVISIBLE.sub("", name)
    if not visible.strip():
        raise missing(field)
    if not visible.isprintable():
        raise invalid(field, "must not hold control, text-direction or unassigned characters")
    return name


def name_key(name: str) -> str:
    """The same for all spellings of a name that `read_name` gave."""
    return digest(fold_name(name))
