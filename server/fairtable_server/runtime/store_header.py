"""What a store says about itself, and whether this server may open it."""

from typing import Literal

from msgspec.structs import replace

from fairtable_server.core.errors import SetupError
from fairtable_server.core.vault import Vault
from fairtable_server.ports.store import FORMAT_VERSION, Record, Store, Transaction

HEADER_KEY = "store"

_NOT_SERVED = {
    "backup": "This store is a backup, whose open play is out of date. Put it in place with `fairtable restore`.",
    "receiving": "This store is half copied. Run `fairtable migrate` again to finish it.",
    "moved": "This store was moved to Datastore and is sealed. Serve it from there, with STORE=datastore.",
}


class StoreHeader(Record, frozen=True):
    kind_name = "StoreMarker"

    format_version: int
    mode: Literal["demo", "live"]
    # Tells whether a SECRET_KEY is the one that the data is sealed under.
    key_check: str
    state: Literal["serving", "backup", "receiving", "moved"] = "serving"
    backed_up_ms: int | None = None
    # Pairs the two stores of a migration.
    migration: str = ""
    # Each JWT_SECRET that it has been served under, as `jwt_check` gives them, and those that a restore retired.
    jwt_checks: tuple[str, ...] = ()
    retired_jwt_checks: tuple[str, ...] = ()
    # During an upgrade, the format that the records have reached. `format_version` is raised before any of them
    # changes, because that is all that an older version knows to look at.
    upgraded_to: int | None = None
    # If it has retired a secret: when it was first served afterwards. It may not know of a JWT spent before then.
    resumed_ms: int | None = None

    def check_format(self) -> None:
        if self.upgraded_to is not None and self.format_version <= FORMAT_VERSION:
            raise SetupError("This store is half upgraded. Run `fairtable upgrade` to finish it.")
        if self.format_version != FORMAT_VERSION:
            raise other_format(self.format_version)

    def check_state(self, *allowed: str) -> None:
        if self.state != "serving" and self.state not in allowed:
            raise SetupError(_NOT_SERVED[self.state])

    def check_key(self, vault: Vault) -> None:
        if self.key_check != _key_check(vault):
            raise SetupError("SECRET_KEY is not the key that this store's data is sealed under.")


def _key_check(vault: Vault) -> str:
    return vault.sign("key check")


def jwt_check(vault: Vault, jwt_secret: str) -> str:
    """Keyed, so that a backup is no help in guessing the secret."""
    return vault.sign(f"jwt secret {jwt_secret}")


async def read_header(store: Store) -> StoreHeader | None:
    if header := await store.get(StoreHeader, HEADER_KEY):
        header.check_format()
    return header


async def claim_store(store: Store, vault: Vault, demo: bool, jwt_secret: str) -> None:
    """Marks a new store, and refuses one that was made for something else."""
    new = StoreHeader(HEADER_KEY, FORMAT_VERSION, "demo" if demo else "live", _key_check(vault))
    check = jwt_check(vault, jwt_secret)

    def claim(tx: Transaction) -> None:
        header = tx.get(StoreHeader, HEADER_KEY) or new
        header.check_format()
        header.check_state()
        if header.mode != new.mode:
            how = "with --demo" if header.mode == "demo" else "without --demo"
            raise SetupError(
                f"This is a {header.mode} store, and free money must never become real. "
                f"Serve it {how}, or choose another --data-dir."
            )
        header.check_key(vault)
        if check in header.retired_jwt_checks:
            raise SetupError(
                "This JWT_SECRET was retired by a restore, because tokens spent since the backup would open sessions "
                "again. Set a new one, here and wherever tokens are issued."
            )
        if check not in header.jwt_checks:
            tx.put(replace(header, jwt_checks=(*header.jwt_checks, check)))

    await store.run(claim)


def note_resumption(now_ms: int, tx: Transaction) -> None:
    header = tx.get(StoreHeader, HEADER_KEY)
    if header and header.retired_jwt_checks and header.resumed_ms is None:
        tx.put(replace(header, resumed_ms=now_ms))


def other_format(version: int) -> SetupError:
    if version < FORMAT_VERSION:
        return SetupError(
            f"This store has format {version}, and this fairtable needs format {FORMAT_VERSION}. "
            "Stop every server that uses it, and run `fairtable upgrade`."
        )
    return SetupError(
        f"This store has format {version}, and this fairtable reads up to {FORMAT_VERSION}. Upgrade fairtable."
    )
