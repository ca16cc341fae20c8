"""What the generated forms share. A form is a read-only view of a protobuf message, converted as it is read."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, ClassVar, Generic, Self, TypeVar

from google.protobuf.timestamp_pb2 import Timestamp

T = TypeVar("T")
W = TypeVar("W", bound=str)


class Form:
    FIELDS: ClassVar[tuple[str, ...]]
    # The message underneath, with money in cents.
    proto: Any

    @classmethod
    def of(cls, proto: Any) -> Self:
        form = cls.__new__(cls)
        form.proto = proto
        return form

    def as_dict(self) -> dict[str, Any]:
        """With nested forms as dicts too."""
        return {name: _plain(getattr(self, name)) for name in self.FIELDS}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.proto == other.proto

    def __repr__(self) -> str:
        fields = (f"{name}={value!r}" for name in self.FIELDS if (value := getattr(self, name)) is not None)
        return f"{type(self).__name__}({', '.join(fields)})"


def _plain(value: object) -> object:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.as_dict() if isinstance(value, Form) else value


class Words(Generic[W]):
    """An enum's values as the words that JSON has for them."""

    # Like `number`'s result, it must pass for a value of any enum.
    UNSET: Any = 0

    def __init__(self, words: dict[int, W]) -> None:
        self.words = words
        self._numbers = {word.lower(): number for number, word in words.items()}

    def word(self, number: int) -> W | None:
        """None if the field is unset, or holds a value from a newer server."""
        return self.words.get(number)

    def find(self, word: str) -> int | None:
        return self._numbers.get(str(word).strip().lower())

    def number(self, word: W, name: str) -> Any:
        if (number := self.find(word)) is None:
            raise _unknown_word(word, name, [self])
        return number


def set_word(message: Any, word: str, name: str, /, **enums: Words[Any]) -> None:
    """Sets the member of a oneof whose enum has the word. `enums` are by member."""
    for member, enum in enums.items():
        if (number := enum.find(word)) is not None:
            setattr(message, member, number)
            return
    raise _unknown_word(word, name, enums.values())


def _unknown_word(word: str, name: str, enums: Iterable[Words[Any]]) -> ValueError:
    known = " or ".join(repr(each) for enum in enums for each in enum.words.values())
    return ValueError(f"{name} as a word must be {known}, not {word!r}")


def listed(items: Iterable[T], name: str) -> Iterable[T]:
    """A lone string would pass for a list of its letters."""
    if isinstance(items, str):
        raise TypeError(f"{name} must be a list, such as [{items!r}]")
    return items


def read_time(time: Timestamp) -> datetime:
    return time.ToDatetime(UTC)


def write_time(time: datetime, name: str) -> datetime:
    if time.tzinfo is None:
        raise ValueError(f"{name} needs a time zone")
    return time
