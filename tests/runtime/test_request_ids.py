"""What a stored replay gives away to someone without SECRET_KEY."""

from fairtable.poker.v1.poker_pb2 import MoveResultForm
from fairtable_server.adapters.sqlite.store import SqliteStore
from fairtable_server.core.vault import Vault
from fairtable_server.runtime.request_ids import RequestIds, StoredAnswer, fingerprint


async def test_neither_what_was_asked_nor_the_length_of_the_answer(tmp_path):
    store, replays, asked = SqliteStore(tmp_path / "store"), RequestIds(Vault("key"), lambda: 0), fingerprint("move", 1)
    for request_id, rank in (("a", "pair"), ("b", "three of a kind")):
        request, reply = replays.request("player", request_id, asked), MoveResultForm(message=rank)
        for act in (lambda reply=reply: reply, None):
            assert await store.run(lambda tx, request=request, act=act: request.once(tx, MoveResultForm, act)) == reply
    one, two = await store.scan(StoredAnswer, limit=5)
    await store.close()
    assert len({asked, one.fingerprint, two.fingerprint}) == 3
    assert len(one.sealed_answer) == len(two.sealed_answer)
