"""A letter as an RFC 5322 message. It is put together as text, since EmailMessage costs more than a move."""

import binascii
import re
from email.header import Header
from email.utils import formataddr, formatdate, parseaddr

from fairtable_server.core.errors import SetupError
from fairtable_server.mail.addresses import wire_address
from fairtable_server.mail.outbox import Letter
from fairtable_server.mail.records import Mail
from fairtable_server.ports.mail import Envelope

_MAX_LINE_BYTES = 998
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


class Composer:
    def __init__(self, mail_from: str) -> None:
        name, address = parseaddr(mail_from)
        try:
            self._sender = wire_address(address)
            self._from = formataddr((_CONTROLS.sub(" ", name), self._sender))
        except ValueError:
            raise SetupError("MAIL_FROM must be one address, such as: Casino <casino@example.com>") from None
        self._domain = self._sender.partition("@")[2]

    def compose(self, mail: Mail, letter: Letter, unsubscribe_url: str) -> Envelope:
        """Every attempt at a mail gives the same bytes. Raises ValueError for what is not an address."""
        recipient = wire_address(letter.to)
        encoding, body = _encoded_body(
            f"{letter.body.rstrip()}\n\n-- \nTo get no more mail from us:\n{unsubscribe_url}\n"
        )
        headers = (
            f"From: {self._from}\n"
            f"To: {recipient}\n"
            f"Subject: {_header_text(letter.subject)}\n"
            f"Date: {formatdate(mail.staged_ms // 1000, usegmt=True).replace('GMT', '+0000')}\n"
            f"Message-ID: <{mail.key}@{self._domain}>\n"
            f"List-Unsubscribe: <{unsubscribe_url}>\n"
            "List-Unsubscribe-Post: List-Unsubscribe=One-Click\n"
            "Auto-Submitted: auto-generated\n"
            "MIME-Version: 1.0\n"
            "Content-Type: text/plain; charset=utf-8\n"
            f"Content-Transfer-Encoding: {encoding}\n\n"
        )
        return Envelope(mail.key, self._sender, recipient, headers.encode() + body)


def _header_text(text: str) -> str:
    text = _CONTROLS.sub(" ", text).strip()
    # A name that looks like an encoded word is encoded too, so that it is shown as it was typed.
    if text.isascii() and "=?" not in text and len(text) <= _MAX_LINE_BYTES - len("Subject: "):
        return text
    return Header(text, "utf-8", header_name="Subject").encode()


def _encoded_body(text: str) -> tuple[str, bytes]:
    """Unencoded whenever SMTP allows, so that links and card ids can be copied from the raw message."""
    lines = text.encode().splitlines()
    body = b"\n".join(lines) + b"\n"
    if b"\0" in body or max(map(len, lines)) > _MAX_LINE_BYTES:
        return "quoted-printable", binascii.b2a_qp(body)
    return "7bit" if body.isascii() else "8bit", body
