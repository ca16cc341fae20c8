"""Sorting what was saved in files by its game, for `fairtable verify`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from fairtable.admin.v1.admin_pb2 import RoundRowForm
from fairtable.spelling import json_fields
from fairtable_server.cli import csv_rows
from fairtable_server.engine.game import Game
from fairtable_server.engine.verify.verdicts import Verdict, single_use_verdicts
from fairtable_server.games import installed_games
from fairtable_server.transport.json import saved_replies

_COLUMNS = [field.name for field in json_fields(RoundRowForm.DESCRIPTOR)]
_ROW_NAMES = {"serverSeedHash", "server_seed_hash"}


class SavedPlay:
    def __init__(self) -> None:
        self._games = installed_games()
        self._replies: dict[Game, list[Any]] = defaultdict(list)
        self._rows: dict[Game, list[Any]] = defaultdict(list)

    def read(self, saved: bytes) -> None:
        """Takes in one file. Raises ValueError."""
        text = saved_replies.decode(saved)
        documents = csv_rows.read(text, _COLUMNS) if csv_rows.is_csv(text) else saved_replies.documents(text)
        number = 0
        for number, document in enumerate(documents, 1):
            try:
                self._add(document)
            except ValueError as error:
                raise ValueError(f"reply {number}: {error}" if number > 1 else error) from None
        if not number:
            raise ValueError("holds no reply")

    def verdicts(self) -> Iterator[tuple[Game, list[Verdict]]]:
        for game, forms in self._replies.items():
            yield game, list(game.check_saved(forms))
        for game, rows in self._rows.items():
            yield game, single_use_verdicts(map(game.check_row, rows))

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
            raise ValueError(f"is not a saved round or history page: its game must be {' or '.join(self._games)}")
        return self._games[named]
