"""The layout as a croupier sees it: where on the cloth a chip can lie. It shares no code with the server."""

from itertools import product

# The wheel's colours alternate, starting with red after 0.
WHEEL = [0, 32, 15, 19, 4, 21, 2, 25, 17, 34, 6, 27, 13, 36, 11, 30, 8, 23, 10]
WHEEL += [5, 24, 16, 33, 1, 20, 14, 31, 9, 22, 18, 29, 7, 28, 12, 35, 3, 26]
NUMBERS = range(1, 37)


def _touched(down, across):
    """By a chip at this point, counted in half squares. Odd is inside a square, and even is on a line.

    0 lies above the first row. A chip on the left edge takes the whole of each row that it touches.
    """
    rows = {(down - 1) // 2, down // 2}
    columns = {(across - 1) // 2, across // 2} if across else {0, 1, 2}
    return tuple(sorted({0 if row < 0 else 3 * row + column + 1 for row, column in product(rows, columns)}))


_INSIDE = {_touched(down, across) for down in range(-1, 24) for across in range(6)}
_OUTSIDE = {
    "odd": [n for n in NUMBERS if n % 2],
    "even": [n for n in NUMBERS if not n % 2],
    "red": WHEEL[1::2],
    "black": WHEEL[2::2],
    "low": [n for n in NUMBERS if n <= 18],
    "high": [n for n in NUMBERS if n > 18],
    **{f"dozen{k + 1}": [n for n in NUMBERS if (n - 1) // 12 == k] for k in range(3)},
    **{f"column{k + 1}": [n for n in NUMBERS if (n - 1) % 3 == k] for k in range(3)},
}
# The pockets that win, by position.
POSITIONS = {numbers if len(numbers) > 1 else numbers[0]: set(numbers) for numbers in sorted(_INSIDE)}
POSITIONS |= {name: set(numbers) for name, numbers in _OUTSIDE.items()}
