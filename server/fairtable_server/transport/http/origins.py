"""The Origin check and CORS."""

from collections.abc import Iterable

from fairtable_server.core.errors import Code, Refusal

HeaderList = list[tuple[str, str]]

PREFLIGHT_HEADERS = [
    ("access-control-allow-methods", "GET, POST, PUT, PATCH, DELETE"),
    ("access-control-allow-headers", "authorization, content-type, idempotency-key"),
    ("access-control-max-age", "7200"),
]


class Origins:
    def __init__(self, allowed: Iterable[str]) -> None:
        self._cors: dict[str, HeaderList] = {
            origin: [("access-control-allow-origin", origin), ("access-control-allow-credentials", "true")]
            for origin in allowed
        }
        self._cors[""] = []

    def admit(self, origin: str) -> HeaderList:
        """The CORS headers for a request from this origin. Replies are not cached, so they need no Vary."""
        headers = self._cors.get(origin)
        if headers is None and (headers := self._cors.get(origin.lower())) is None:
            message = f"The origin {origin[:200]} is not in ALLOWED_ORIGINS."
            raise Refusal(Code.PERMISSION_DENIED, "ORIGIN_NOT_ALLOWED", message)
        return headers


def origin_missing() -> Refusal:
    message = "This route needs an Origin header that is in ALLOWED_ORIGINS."
    return Refusal(Code.PERMISSION_DENIED, "ORIGIN_MISSING", message)
