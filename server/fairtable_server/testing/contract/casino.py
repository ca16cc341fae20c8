"""A real server with one game under test, and its wallet, as the operator sees them."""

from collections.abc import Callable
from contextlib import closing
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, Self

import apsw
import msgspec

from fairtable.admin.v1 import admin_pb2
from fairtable.attempts import new_request_id
from fairtable.jobs.v1 import jobs_pb2
from fairtable_server.adapters.sqlite.store import FILE_NAME
from fairtable_server.adapters.sqlite.versions import checked
from fairtable_server.engine.shapes import StakedGame
from fairtable_server.testing.api import GrpcApi, HttpApi, Json
from fairtable_server.testing.platform import Platform
from fairtable_server.testing.server import OPERATOR_TOKEN, Server, Settings

# Any stake up to the cap is within the limits, so that the cap alone refuses the large ones.
CAP = 100_000
BALANCE = 100 * CAP

# The server soon empties its journal, so each entry's table of contents is kept.
_NOTE_WRITES = """
CREATE TABLE writes (contents);
CREATE TRIGGER note_write AFTER INSERT ON journal BEGIN
    INSERT INTO writes VALUES (new.contents);
END
"""


def pages(read: Callable[..., Json]) -> list[Json]:
    found = [read(pageSize=100)]
    while token := found[-1]["nextPageToken"]:
        found.append(read(pageSize=100, pageToken=token))
    return found


class Casino:
    """Without a platform it has the built-in wallet. The game's RPCs go by their bare names."""

    def __init__(
        self, game: StakedGame[Any, Any], folder: Path, settings: Settings, platform: Platform | None = None
    ) -> None:
        self.game = game
        self._platform = platform
        env = {"MAX_STAKE": CAP, "MAX_PAYOUT": CAP, "LOG_LEVEL": "debug", "PLATFORM_TIMEOUT_SECONDS": 60, **settings}
        self.server = platform.game_server(folder, env) if platform else Server(folder, env=env)
        self.methods = {method.name: method for method in game.servicer.descriptor.methods} | {
            f"admin.{method.name}": method
            for proto in (admin_pb2, jobs_pb2)
            for service in proto.DESCRIPTOR.services_by_name.values()
            for method in service.methods
        }
        self._running = False

    def start(self, **settings: object) -> Self:
        """Does nothing if it is running. The settings last until it is closed."""
        if not self._running:
            usual, self.server.env = self.server.env, self.server.env | settings
            try:
                self.server.start()
            finally:
                self.server.env = usual
            self.http = HttpApi(self.server, methods=self.methods)
            self.grpc = GrpcApi(self.server, methods=self.methods)
            self._running = True
        return self

    def close(self) -> None:
        """Kills the server."""
        if self._running:
            self._running = False
            self.http.close()
            self.grpc.close()
            self.server.kill()

    @property
    def platform(self) -> Platform:
        assert self._platform, "this casino has the built-in wallet"
        return self._platform

    def admin(self, rpc: str, **fields: Any) -> Any:
        return self.http.call(f"admin.{rpc}", OPERATOR_TOKEN, **fields)

    def listed(self, rpc: str, items: str, **fields: Any) -> list[Json]:
        """From every page of one of the operator's lists."""
        return [item for page in pages(partial(self.admin, rpc, **fields)) for item in page[items]]

    def open_wallet(self, balance: int) -> str:
        """A new player's token."""
        if self._platform:
            return self._platform.session(balance)
        player = f"player-{new_request_id()}"
        token: str = self.admin("CreateWalletPlayer", playerId=player)["token"]
        if balance:
            self.admin("FundWalletPlayer", playerId=player, amount=balance, fundingId=player)
        return token

    def movements(self, token: str, player: str) -> list[tuple[str, Decimal]]:
        """From the wallet's own books, without the funding. A debit is negative."""
        if self._platform:
            return [(kind, Decimal(cents).scaleb(-2)) for kind, cents in self._platform.movements(token)]
        listed = self.listed("ListMovements", "movements", player=player)
        return [(each["movement"], each["amount"]) for each in listed if each["reference"]]

    def note_writes(self) -> None:
        """For `write_sizes`. A running server must be its store's only writer, so it is started again."""
        self.close()
        with self._database() as database:
            database.execute(_NOTE_WRITES)
        self.start()

    def write_sizes(self, kind: str, key: str) -> list[int]:
        """The bytes of each version of this record that was committed, oldest first."""
        with self._database() as database:
            rows: Any = database.execute("SELECT contents FROM writes ORDER BY rowid")
            entries = [msgspec.msgpack.decode(checked(contents)) for (contents,) in rows]
        return [sizes[key] for _, entry_kind, sizes in entries if entry_kind == kind and key in sizes]

    def _database(self) -> closing[apsw.Connection]:
        database = apsw.Connection(str(self.server.data_dir / FILE_NAME))
        database.set_busy_timeout(5000)
        return closing(database)
