"""The 157 positions of the European layout, and the pockets that each covers."""

POCKETS = 37

# A number, the name of a group, or neighbouring numbers in ascending order.
Position = int | str | tuple[int, ...]

_RED = frozenset({1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36})
_GROUPS = {
    "odd": range(1, 37, 2),
    "even": range(2, 37, 2),
    "red": _RED,
    "black": frozenset(range(1, 37)) - _RED,
    "low": range(1, 19),
    "high": range(19, 37),
    **{f"dozen{n}": range(12 * n - 11, 12 * n + 1) for n in (1, 2, 3)},
    **{f"column{n}": range(n, 37, 3) for n in (1, 2, 3)},
}
# The numbers lie in twelve rows of three, and 0 borders the whole first row.
_SPLITS = [(0, 1), (0, 2), (0, 3), *((n, n + 1) for n in range(1, 37) if n % 3), *((n, n + 3) for n in range(1, 34))]
_STREETS = [(0, 1, 2), (0, 2, 3), *((n, n + 1, n + 2) for n in range(1, 37, 3))]
_CORNERS = [(0, 1, 2, 3), *((n, n + 1, n + 3, n + 4) for n in range(1, 33) if n % 3)]
_LINES = [tuple(range(n, n + 6)) for n in range(1, 32, 3)]

COVERED: dict[Position, frozenset[int]] = {
    **{pocket: frozenset({pocket}) for pocket in range(POCKETS)},
    **{name: frozenset(pockets) for name, pockets in _GROUPS.items()},
    **{numbers: frozenset(numbers) for numbers in (*_SPLITS, *_STREETS, *_CORNERS, *_LINES)},
}
# What a win returns, as a multiple of its stake.
COEFFICIENTS = {position: 36 // len(pockets) for position, pockets in COVERED.items()}


def position_name(position: Position) -> str:
    return "-".join(map(str, position)) if isinstance(position, tuple) else str(position)
