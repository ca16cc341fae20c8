"""Sorting what was saved in files by its game, for `fairtable verify`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from google.protobuf.message import Message

from fairtable.admin.v1.admin_pb2 import RoundRowForm
from fairtable.spelling import is_decimal, json_fields
from fairtable_server.cli import csv_rows
from fairtable_server.engine.game import Game
from fairtable_server.engine.verify.rows import check_rows
from fairtable_server.engine.verify.verdicts import Verdict
from fairtable_server.games import installed_games
from fairtable_server.transport.json import saved_replies

_IS_MONEY = {field.name: is_decimal(field.members[0]) for field in json_fields(RoundRowForm.DESCRIPTOR)}
_ROW_NAMES = {"serverSeedHash", "server_seed_hash"}


class SavedPlay:
    def __init__(self) -> None:
        self._games = installed_games()
        self._replies: dict[Game, list[Any]] = defaultdict(list)
        self._rows: dict[Game, list[Any]] = defaultdict(list)

    def read(self, saved: bytes) -> None:
        """Takes in one file. Raises ValueError."""
        text = saved_replies.decode(saved)
        if csv_rows.is_csv(text):
            self._read_csv(text)
        else:
            self._read_json(text)

    def _read_csv(self, text: str) -> None:
        for line, row in csv_rows.read(text, _IS_MONEY):
            try:
                self._add_row(row)
            except ValueError as error:
                raise ValueError(f"line {line}: {error}") from None

    def _read_json(self, text: str) -> None:
        number = 0
        for number, document in enumerate(saved_replies.documents(text), 1):
            try:
                self._add(document)
            except ValueError as error:
                raise ValueError(f"reply {number}: {error}" if number > 1 else error) from None
        if not number:
            raise ValueError("holds no reply")

    def verdicts(self) -> Iterator[tuple[Game, type[Message], list[Verdict]]]:
        """Each lot comes with a form that spells its fields as the files did."""
        for game, forms in self._replies.items():
            yield game, game.saved_forms[0], list(game.check_saved(forms))
        for game, rows in self._rows.items():
            yield game, RoundRowForm, check_rows(game.check_row, rows)

    def _add(self, document: dict[str, Any]) -> None:
        named = document.get("game")
        if named is None and type(rows := document.get("rounds")) is list and all(type(row) is dict for row in rows):
            # A lookup, or a page of an export.
            for row in rows:
                self._add_row(row)
        elif "proof" not in document and _ROW_NAMES & document.keys():
            self._add_row(document)
        else:
            candidates = self._games.values() if named is None and "proof" in document else [self._game(named)]
            games = {form: game for game in candidates for form in game.saved_forms}
            form = saved_replies.best_form(document, list(games))
            self._replies[games[form]].append(saved_replies.read_reply(document, form))

    def _add_row(self, row: dict[str, Any]) -> None:
        self._rows[self._game(row.get("game"))].append(saved_replies.read_reply(row, RoundRowForm))

    def _game(self, named: object) -> Game:
        if not isinstance(named, str) or named not in self._games:
            raise ValueError(f"is not a saved round or history page: its game must be one of {', '.join(self._games)}")
        return self._games[named]
