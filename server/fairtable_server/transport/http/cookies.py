"""The cookie that names a session."""

import re

SESSION_COOKIE = "fairtable_session"

# http.cookies gives up on the whole header when another application's cookie breaks its rules.
_OURS = re.compile(rf'(?:^|;)\s*{SESSION_COOKIE}="?([^;\s"]*)')


def session_in(cookies: str) -> str:
    found = _OURS.search(cookies)
    return found[1] if found else ""


class SessionCookie:
    def __init__(self, base_path: str, secure: bool) -> None:
        # The cookie can spend money, so applications under the host's other paths must not be sent it.
        self._attributes = f"; Path={base_path or '/'}; HttpOnly; SameSite=Lax" + ("; Secure" if secure else "")

    def set(self, session_id: str) -> tuple[str, str]:
        return "set-cookie", f"{SESSION_COOKIE}={session_id}{self._attributes}"

    def clear(self) -> tuple[str, str]:
        return "set-cookie", f"{SESSION_COOKIE}=; Max-Age=0{self._attributes}"
