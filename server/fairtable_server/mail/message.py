"""A letter as an RFC 5322 message."""

import email.policy
import re
from datetime import UTC, datetime
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, parseaddr

from fairtable_server.core.errors import SetupError
from fairtable_server.core.time import SECOND_MS
from fairtable_server.mail.addresses import wire_address
from fairtable_server.mail.outbox import Letter
from fairtable_server.mail.records import Mail
from fairtable_server.ports.mail import Envelope

# Refolding would turn the long unsubscribe link into encoded words. Only a recipient may hold raw UTF-8.
_POLICY = email.policy.default.clone(refold_source="none", utf8=True)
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
        headers = {
            "From": self._from,
            "To": recipient,
            "Subject": _header_text(letter.subject),
            "Date": format_datetime(datetime.fromtimestamp(mail.staged_ms // SECOND_MS, UTC)),
            "Message-ID": f"<{mail.key}@{self._domain}>",
            "List-Unsubscribe": f"<{unsubscribe_url}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
            "Auto-Submitted": "auto-generated",
        }
        message = EmailMessage(_POLICY)
        for name, value in headers.items():
            # Assignment would parse the value: it decodes a name that looks like an encoded word, at thrice the cost.
            message.set_raw(name, value)
        body = f"{letter.body.rstrip()}\n\n-- \nTo get no more mail from us:\n{unsubscribe_url}\n"
        message.set_content(body, cte=_transfer_encoding(body))
        return Envelope(mail.key, self._sender, recipient, message.as_bytes())


def _header_text(text: str) -> str:
    text = _CONTROLS.sub(" ", text).strip()
    # A name that looks like an encoded word is encoded too, so that it is shown as it was typed.
    if text.isascii() and "=?" not in text and len(text) <= _MAX_LINE_BYTES - len("Subject: "):
        return text
    return Header(text, "utf-8", header_name="Subject").encode()


def _transfer_encoding(body: str) -> str:
    """Unencoded whenever SMTP allows, so that links and card ids can be copied from the raw message."""
    if "\0" in body or max(map(len, body.encode().splitlines())) > _MAX_LINE_BYTES:
        return "quoted-printable"
    return "7bit" if body.isascii() else "8bit"
