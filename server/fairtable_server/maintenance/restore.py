"""`fairtable restore`. A draft is made safe to serve, and only then takes the store's place."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from fairtable.admin.v1.admin_pb2 import PlayForm
from fairtable_server.adapters.local_tasks import LocalTasks
from fairtable_server.adapters.sqlite.copying import copy_store, finish_copy
from fairtable_server.adapters.sqlite.store import FILE_NAME
from fairtable_server.app.casino import build_casino
from fairtable_server.app.claiming import marker_with
from fairtable_server.app.data_folder import SWAP_FOLDER, flush, hold_data_folder, keep_new_secrets, read_kept_secrets
from fairtable_server.app.secrets import with_secrets
from fairtable_server.app.settings import Settings
from fairtable_server.app.store_marker import mark_store_made, read_marker, store_files
from fairtable_server.core.errors import Refusal, SetupError
from fairtable_server.core.time import system_clock
from fairtable_server.core.vault import Vault
from fairtable_server.engine.rounds.records import Round
from fairtable_server.engine.wiring import require_played_games
from fairtable_server.maintenance.backup import verify_checksum
from fairtable_server.maintenance.carry_over import CarriedOver, carry_over
from fairtable_server.maintenance.offline import log_all_damage, opened, require_embedded
from fairtable_server.maintenance.upgrade.files import read_file_header
from fairtable_server.maintenance.upgrade.stores import upgrade_file
from fairtable_server.office.actions import record_action
from fairtable_server.office.views import play_form
from fairtable_server.ports.rpc import Call
from fairtable_server.ports.store import Transaction
from fairtable_server.runtime.store_header import StoreHeader, jwt_check

_DRAFT_FOLDER = "restoring"
_STORE_FILES = [file.name for file in store_files(Path(FILE_NAME))]


@dataclass
class Restored:
    backed_up_ms: int | None
    ended_count: int = 0
    # Play whose money lies with a platform or a token's issuer, who may know of a later outcome.
    to_reconcile: list[PlayForm] = field(default_factory=list)
    # Rounds that were stopped where stopping wins nothing, such as a poor hand before its draw.
    forfeited: list[PlayForm] = field(default_factory=list)
    carried: CarriedOver = field(default_factory=CarriedOver)
    # Without it, nothing tells what was revoked last.
    replaced_store_was_read: bool = False
    old_store: Path | None = None
    # False where it comes from outside the data folder, and so has to be changed there.
    jwt_secret_is_generated: bool = True


async def restore(settings: Settings, file: Path, *, replace_store: bool) -> Restored:
    require_embedded(settings)
    verify_checksum(file)
    folder = settings.data_dir
    with hold_data_folder(folder, restoring=True):
        if not replace_store and any((folder / name).exists() for name in _STORE_FILES):
            raise SetupError(f"{folder} holds a store. Give --replace to set it aside, or choose another --data-dir.")
        replaced_file = folder / FILE_NAME
        if (folder / SWAP_FOLDER).exists():
            # A restore that was cut short may have parted the old store from its log.
            replaced_file = _set_aside(folder) / FILE_NAME
        replaced = await _readable_header(replaced_file)
        if replaced and replaced.state == "moved":
            raise SetupError(f"The store in {folder} was moved to Datastore, and money must not be in two places.")
        kept_jwt_secret = read_kept_secrets(folder).get("JWT_SECRET")
        from_environment = settings.jwt_secret is not None
        settings = with_secrets(settings)
        if settings.secret_key is None:
            raise SetupError(f"A backup needs its SECRET_KEY. Set it, or put the server's secrets.json in {folder}.")
        vault = Vault(settings.secret_key.get_secret_value())
        # The backup cannot know of a secret that came into use after it. This folder's store and its marker can.
        given_jwt_secret = settings.jwt_secret and settings.jwt_secret.get_secret_value()
        later_checks = [jwt_check(vault, each) for each in (given_jwt_secret, kept_jwt_secret) if each]
        if replaced:
            later_checks += replaced.jwt_checks + replaced.retired_jwt_checks
        marker = marker_with(read_marker(folder), vault, later_checks)
        draft = folder / _DRAFT_FOLDER / FILE_NAME
        shutil.rmtree(draft.parent, ignore_errors=True)
        draft.parent.mkdir()
        try:
            copy_store(file, draft)
            await upgrade_file(draft, settings, "backup", copy_first=False)
            others = [replaced_file, *sorted(folder.glob(f"replaced-*/{FILE_NAME}"), reverse=True)]
            restored = await _make_safe(settings, draft, marker.jwt_checks, list(filter(Path.exists, others)))
            restored.replaced_store_was_read = replaced_file in restored.carried.read
            restored.jwt_secret_is_generated = not (from_environment or settings.secret_manager_prefix)
            finish_copy(draft)
            flush(draft)
            mark_store_made(folder, marker)
            if kept_jwt_secret:
                keep_new_secrets(folder, ["JWT_SECRET"])
            restored.old_store = _swap(folder, draft)
        finally:
            shutil.rmtree(draft.parent, ignore_errors=True)
    return restored


async def _readable_header(file: Path) -> StoreHeader | None:
    """A store that is missing or cannot be read is what a restore is for."""
    try:
        return await read_file_header(file)
    except (SetupError, Refusal):
        return None


async def _make_safe(settings: Settings, draft: Path, later_jwt_checks: frozenset[str], others: list[Path]) -> Restored:
    async with opened(draft) as (store, header):
        header.check_state("backup")
        # Nothing is signed here, and a machine that lost its data folder may have no JWT_SECRET.
        unsigned = settings.model_copy(update={"jwt_secret": settings.secret_key, "smtp_host": ""})
        casino = build_casino(unsigned, store, LocalTasks(), None)
        house = casino.house
        header.check_key(house.vault)
        await log_all_damage(settings, store)
        await require_played_games(store, casino.games)
        restored = Restored(header.backed_up_ms)
        for archive in casino.archives:
            async for record in archive.recover():
                restored.ended_count += 1
                play = await play_form(archive, record)
                if isinstance(record, Round) and record.stake.debited and not record.stake.credit_cents:
                    restored.forfeited.append(play)
                elif play.token_id or play.wallet.name == "platform":
                    restored.to_reconcile.append(play)
        restored.carried = await carry_over(house, settings, others, draft.parent)

        retired = tuple(sorted({*header.retired_jwt_checks, *header.jwt_checks, *later_jwt_checks}))

        def finish(tx: Transaction) -> None:
            serving = replace(header, state="serving", backed_up_ms=None, resumed_ms=None)
            tx.put(replace(serving, jwt_checks=(), retired_jwt_checks=retired))
            record_action(tx, Call(), house.clock(), "restore", "store", f"open play ended: {restored.ended_count}")

        await store.run(finish)
    return restored


def _set_aside(folder: Path) -> Path:
    """Moves the old store to the swap folder, and returns that. While it exists, no server starts."""
    swap = folder / SWAP_FOLDER
    swap.mkdir(exist_ok=True)
    flush(folder)
    for name in _STORE_FILES:
        if (swap / name).exists():
            # An interrupted restore has saved the old one, so what is here now is that restore's own draft.
            (folder / name).unlink(missing_ok=True)
        elif (folder / name).exists():
            (folder / name).rename(swap / name)
    flush(swap)
    flush(folder)
    return swap


def _swap(folder: Path, draft: Path) -> Path | None:
    """Returns where the old store is kept."""
    swap = _set_aside(folder)
    draft.rename(folder / FILE_NAME)
    flush(folder)
    kept = None
    if any(swap.iterdir()):
        kept = swap.rename(folder / f"replaced-{system_clock()}")
    else:
        swap.rmdir()
    flush(folder)
    return kept
