"""An export's rows as CSV, in both directions."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, TextIO

# A spreadsheet would run such text. It gets a leading apostrophe, as does text that could be taken for the result.
_FORMULA = re.compile(r"'*[=+\-@\t\r\n＝＋－＠]")
_FIRST_CELL = re.compile(r'[\s\ufeff]*"?(?:time|\d{4}-[^",;\t]*)"?([,;\t])')
_CENT = Decimal("0.01")


def write(out: TextIO, rows: Iterable[dict[str, Any]], is_money: dict[str, bool]) -> None:
    # All text is quoted, so that a spreadsheet that splits at semicolons cannot find a formula inside it.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(is_money)
    writer.writerows([_cell(row.get(name, ""), money) for name, money in is_money.items()] for row in rows)


def _cell(value: str | int | Decimal, money: bool) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return Decimal(value).quantize(_CENT) if money else value


def is_csv(text: str) -> bool:
    return _FIRST_CELL.match(text) is not None


def read(text: str, columns: list[str]) -> Iterator[dict[str, Any]]:
    """Rows that were cut out without their header have the usual `columns`. Raises ValueError."""
    delimiter = _FIRST_CELL.findall(text[:200])[0]
    lines = csv.reader(io.StringIO(text.lstrip("\ufeff \r\n"), newline=""), delimiter=delimiter)
    try:
        for cells in lines:
            if cells and cells[0].strip('\ufeff" ') == "time":
                columns = ["time", *map(str.strip, cells[1:])]
            elif any(map(str.strip, cells)):
                yield {name: _text(cell) for name, cell in zip(columns, cells, strict=False) if cell}
    except csv.Error as error:
        raise ValueError(f"line {lines.line_num} is not CSV: {error}") from None


def _text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
