"""Signing up, and recovering a lost token."""

import asyncio
import secrets
import time

from msgspec.structs import replace

from fairtable.poker.v1 import poker_pb2 as pb
from fairtable_server.core.errors import Code, Refusal, invalid, missing
from fairtable_server.core.time import HOUR_MS, SKEW_MS, is_ahead
from fairtable_server.engine.house import House
from fairtable_server.engine.seeds import new_seed
from fairtable_server.games.poker.access import find_user, player_token
from fairtable_server.games.poker.letters import Letters, run_and_mail
from fairtable_server.games.poker.names import ERASED_NAME, name_key, read_name
from fairtable_server.games.poker.records import User, UserName, email_prefix
from fairtable_server.mail.addresses import wire_address
from fairtable_server.ports.store import Transaction
from fairtable_server.runtime.request_ids import fingerprint

MAX_EMAIL_LENGTH = 254
# Recovery by address alone lists this many of its players. Any other is found by name.
MAX_PLAYERS_PER_RECOVERY = 10
# Anyone may ask for a code, so more would let a stranger use up the hourly mail of a player's address.
MAX_WORKING_CODES = 3
# Mailing takes longer than finding nobody. A reply about an address waits for a multiple of this, so that its time
# does not tell who plays. Names need no such care: the rankings list them.
RECOVERY_BEAT_SECONDS = 0.5

_RECOVERY_CODE = "recover"
_RESERVED_NAME_KEY = name_key(ERASED_NAME)


def read_email(typed: str) -> str:
    from email_validator import validate_email  # Slow to import.

    if not (email := typed.removeprefix("\ufeff").strip()):
        raise missing("email")
    if len(email) > MAX_EMAIL_LENGTH:
        raise invalid("email", f"must be at most {MAX_EMAIL_LENGTH} characters")
    try:
        email = validate_email(email, check_deliverability=False, test_environment=True).normalized
        # A few valid addresses cannot be written safely in a header, and would never get their mail.
        wire_address(email)
    except ValueError as error:
        raise invalid("email", f"is not an address: {error}") from None
    return email


async def sign_up(house: House, form: pb.UserForm) -> pb.TokenForm:
    name, email = read_name(form.name, "name"), read_email(form.email)
    key = name_key(name)
    request = house.request_ids.anonymous_request(form.request_id, fingerprint("sign up", key, email.casefold()))
    user = User(secrets.token_hex(16), name, email, house.clock(), new_seed(house.vault))

    def create(tx: Transaction) -> pb.TokenForm:
        def act() -> pb.TokenForm:
            if key == _RESERVED_NAME_KEY or tx.get(UserName, key):
                raise Refusal(Code.ALREADY_EXISTS, "NAME_TAKEN", "is taken", field="name")
            tx.put(UserName(key, user.key))
            tx.put(user)
            return _token_form(house, user, "You are signed up. Keep the token: every other call needs it.")

        tx.prefetch(request.address, (UserName, key))
        return request.once(tx, pb.TokenForm, act)

    return await house.store.run(create)


async def mail_recovery_codes(house: House, form: pb.RecoverUserForm) -> pb.StringMessage:
    name = form.name.strip() and read_name(form.name, "name")
    address = form.email.strip() and email_prefix(read_email(form.email))
    if not name and not address:
        raise invalid("name", "or email is required", "MISSING_FIELD")
    began = time.monotonic()
    try:
        return await _mail_codes(house, name, address, form.request_id)
    finally:
        if address:
            await asyncio.sleep((began - time.monotonic()) % RECOVERY_BEAT_SECONDS)


async def _mail_codes(house: House, name: str, address: str, request_id: str) -> pb.StringMessage:
    request = house.request_ids.anonymous_request(request_id, fingerprint("recover", name_key(name), address))
    sharing = [] if name else await house.store.scan(User, "by_email", prefix=address, limit=MAX_PLAYERS_PER_RECOVERY)

    def mail(tx: Transaction, letters: Letters) -> pb.StringMessage:
        def act() -> pb.StringMessage:
            found = [find_user(tx, name)] if name else [tx.get(User, user.key) for user in sharing]
            matching = [user for user in found if user and user.by_email and user.by_email.startswith(address)]
            users = [user for user in matching if _count_code(tx, user, house.clock())]
            # Addresses that match in any letter case may still be different people's: straße.de and strasse.de.
            for email in {user.email for user in users}:
                letters.recovery([(user, _recovery_code(house, user)) for user in users if user.email == email])
            return pb.StringMessage(message="If there is such a player, a recovery code is on its way to them.")

        tx.prefetch(request.address, (UserName, name_key(name)) if name else None)
        tx.prefetch(*[(User, user.key) for user in sharing])
        return request.once(tx, pb.StringMessage, act)

    return await run_and_mail(house, mail)


async def redeem_recovery_code(house: House, form: pb.RecoveryCodeForm) -> pb.TokenForm:
    refusal = Refusal(Code.UNAUTHENTICATED, "CODE_INVALID", "is wrong, used or expired. Ask for another.", field="code")
    subject = house.vault.subject(_RECOVERY_CODE, form.code.strip())
    if subject is None:
        raise refusal
    user_id, token_number, expires_ms, _ = subject.split("-")
    request = house.request_ids.anonymous_request(form.request_id, fingerprint("redeem", subject))

    def redeem(tx: Transaction) -> pb.TokenForm:
        tx.prefetch(request.address, (User, user_id))
        user = tx.get(User, user_id)
        if user is None or user.erased:
            raise refusal

        def act() -> pb.TokenForm:
            if user.token_number != int(token_number) or not _is_current(int(expires_ms), house.clock()):
                raise refusal
            renewed = replace(user, token_number=user.token_number + 1, recoveries_ms=())
            tx.put(renewed)
            return _token_form(house, renewed, "This is your new token. The old one no longer works.")

        return request.once(tx, pb.TokenForm, act)

    return await house.store.run(redeem)


def _count_code(tx: Transaction, user: User, now_ms: int) -> bool:
    """False if the player's inbox already holds enough codes that work."""
    working = [mailed_ms for mailed_ms in user.recoveries_ms if now_ms - HOUR_MS < mailed_ms <= now_ms + SKEW_MS]
    if len(working) >= MAX_WORKING_CODES:
        return False
    tx.put(replace(user, recoveries_ms=(*working, now_ms)))
    return True


def _is_current(expires_ms: int, now_ms: int) -> bool:
    """A code from a clock that was ahead would otherwise work for that much longer."""
    return now_ms < expires_ms and not is_ahead(expires_ms - HOUR_MS, now_ms)


def _recovery_code(house: House, user: User) -> str:
    return house.vault.token(_RECOVERY_CODE, f"{user.key}-{user.token_number}-{house.clock() + HOUR_MS}-")


def _token_form(house: House, user: User, message: str) -> pb.TokenForm:
    return pb.TokenForm(message=message, token=player_token(house.vault, user), name=user.name)
