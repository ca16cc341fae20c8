"""Whatever a player types stays text, as a mail reader parses the message."""

import email
import email.policy
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fairtable_server.core.errors import SetupError
from fairtable_server.mail.addresses import inbox_of, wire_address
from fairtable_server.mail.message import Composer
from fairtable_server.mail.outbox import Letter
from fairtable_server.mail.records import Mail

URL = "https://casino.example/mail/unsubscribe?token=" + "t" * 72
MAIL = Mail("key", b"", 1_800_000_000_000, 0)


def compose(subject, body):
    return Composer("Casino <casino@example.com>").compose(MAIL, Letter("a@example.com", subject, body), URL).message


def parse(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


@given(st.text(), st.text())
@example("Hi\r\nBcc: eve@example.com\r\n\r\nbody", "From here\r.\r\n\0")
@example("=?utf-8?q?forged=0ABcc:_eve?= won", "=41 =\n")
@example("x" * 2000, "é" * 600 + " \n" + "y" * 998)
@example("é李 " * 200, "")
def test_any_text_comes_back_as_text(subject, body):
    raw = compose(subject, body)
    message = parse(raw)
    assert message.keys() == parse(compose("", "")).keys() and not message.defects
    assert message["Subject"].split() == re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", subject).split()
    assert message.get_content().startswith(re.sub(r"\r\n?", "\n", body.rstrip()) + "\n\n-- \n")
    assert raw.partition(b"\n\n")[0].isascii() and b"\r" not in raw and b"\0" not in raw
    assert max(map(len, raw.splitlines())) <= 998


def test_links_and_cards_can_be_copied_from_the_raw_message():
    body = f"Zoë, play at https://casino.example/poker#token={'x' * 300}\nCard Id: spade_four"
    raw = compose("Your turn", body)
    assert body.encode() in raw and raw.endswith(f"\n{URL}\n".encode())
    assert f"\nList-Unsubscribe: <{URL}>\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\n".encode() in raw
    assert parse(raw)["Date"].datetime.timestamp() == 1_800_000_000


@pytest.mark.parametrize(
    "address",
    ["", "a", "a@", "a@b@c", "a@b, c@d", "a@b\n", "A <a@b>", "a@b>\r\nDATA", "=?utf-8?q?e=40x?=@b", "a@" + "b" * 300],
)
def test_what_is_not_one_plain_address_is_refused(address):
    with pytest.raises(ValueError):
        wire_address(address)


@pytest.mark.parametrize("mail_from", ["Casino", "Casino <>", "<a b@example.com>"])
def test_a_bad_sender_is_refused_at_start(mail_from):
    with pytest.raises(SetupError, match="MAIL_FROM"):
        Composer(mail_from)


def test_spellings_of_an_inbox():
    inboxes = [
        ["al@example.com", "AL@EXAMPLE.com", "al+a+b@example.com", "al@example.com."],
        ["a.l@example.com"],
        ["al@gmail.com", "A.L+x@googlemail.com"],
        ["zoë@bücher.example", "ZOE\u0308@BÜCHER.example", "zoë@xn--bcher-kva.example"],
    ]
    found = [{inbox_of(spelling) for spelling in spellings} for spellings in inboxes]
    assert [len(each) for each in found] == [1] * len(inboxes) and len(set().union(*found)) == len(inboxes)
