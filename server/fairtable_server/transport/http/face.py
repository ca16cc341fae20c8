"""The HTTP face: from one whole request to its reply. It knows no RPC by name, and no web server."""

import re
from collections.abc import Iterable
from functools import cached_property

from fairtable_server.core.errors import Code, Refusal
from fairtable_server.ports.rpc import Call
from fairtable_server.ports.web import Headers, WebRequest, WebRoute
from fairtable_server.transport.addresses import Proxies
from fairtable_server.transport.gate import Endpoint, bearer_token
from fairtable_server.transport.http.errors import error_reply
from fairtable_server.transport.http.origins import PREFLIGHT_HEADERS, HeaderList, Origins, origin_missing
from fairtable_server.transport.http.routes import (
    SESSION_COOKIE,
    RpcRoute,
    http_bindings,
    parse_query,
    path_pattern,
)

Reply = tuple[int, HeaderList, bytes]
Route = RpcRoute | WebRoute

_JSON_HEADERS = [("content-type", "application/json"), ("cache-control", "no-store")]
_PAGE_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}
_COOKIE = re.compile(rf"(?:^|;)\s*{SESSION_COOKIE}=([^;\s]*)")


class _HttpCall(Call):
    def __init__(self, headers: Headers, peer: str, proxies: Proxies) -> None:
        self._headers = headers
        self._peer = peer
        self._proxies = proxies
        authorization, cookies = headers.get("authorization", ""), headers.get("cookie", "")
        self.bearer = authorization and bearer_token(authorization)
        self.cookie = found[1] if cookies and (found := _COOKIE.search(cookies)) else ""

    @cached_property
    def address(self) -> str:
        forwarded_for = self._headers.get_all("x-forwarded-for")
        return self._proxies.caller(self._peer, forwarded_for, self._headers.get("x-appengine-user-ip", ""))

    @property
    def from_app_engine(self) -> bool:
        return self._proxies.sent_by_app_engine(self._headers)


def _idempotency_key(headers: Headers) -> str:
    key = headers.get("idempotency-key", "")
    if not key and "idempotency-key" in headers and not headers.get_all("idempotency-key"):
        raise Refusal(Code.INVALID_ARGUMENT, "INVALID_FIELD", "The Idempotency-Key header must be ASCII.")
    return key


class HttpFace:
    def __init__(
        self,
        endpoints: Iterable[Endpoint],
        web_routes: Iterable[WebRoute],
        origins: Origins,
        proxies: Proxies,
        secure_cookie: bool,
    ) -> None:
        self._origins = origins
        self._proxies = proxies
        by_path: dict[str, dict[str, Route]] = {}
        for endpoint in endpoints:
            for method, path in http_bindings(endpoint.method):
                by_path.setdefault(path, {})[method] = RpcRoute(endpoint, secure_cookie)
        for route in web_routes:
            by_path.setdefault(route.path, {})[route.method] = route
            if route.method == "GET":
                by_path[route.path]["HEAD"] = route
        self._exact = {path: routes for path, routes in by_path.items() if "{" not in path}
        self._patterns = [(path_pattern(path), routes) for path, routes in by_path.items() if "{" in path]

    async def respond(self, method: str, path: str, query: str, headers: Headers, body: bytes, peer: str) -> Reply:
        cors: HeaderList = []
        route: Route | None = None
        try:
            origin = headers.get("origin", "") or ("(unreadable)" if "origin" in headers else "")
            cors = self._origins.admit(origin)
            if method == "OPTIONS":
                return 204, cors + PREFLIGHT_HEADERS, b""
            route, path_fields = self._find(method, path)
            call = _HttpCall(headers, peer, self._proxies)
            if isinstance(route, WebRoute):
                page = await route.handle(WebRequest(parse_query(query), headers, body, call))
                page_headers = (
                    _PAGE_HEADERS | {"content-type": page.content_type, "vary": "origin"} | dict(page.headers)
                )
                return page.status, cors + list(page_headers.items()), page.body
            if not origin and route.origin_required:
                raise origin_missing()
            form = route.read_form(body, query, path_fields, _idempotency_key(headers))
            reply = await route.endpoint.invoke(form, call)
            if route.cookie_rule:
                cors = cors + route.cookie_headers(reply, call)
            return 200, _JSON_HEADERS + cors, route.write_reply(reply)
        except Refusal as refusal:
            status, extra, error = error_reply(refusal, route.file if isinstance(route, RpcRoute) else None)
            return status, _JSON_HEADERS + cors + extra, error

    def refuse(self, refusal: Refusal, headers: Headers) -> Reply:
        """For a request that could not be read to its end."""
        try:
            cors = self._origins.admit(headers.get("origin", ""))
        except Refusal as foreign:
            cors, refusal = [], foreign
        status, extra, error = error_reply(refusal, None)
        return status, _JSON_HEADERS + cors + extra, error

    def _find(self, method: str, path: str) -> tuple[Route, dict[str, str] | None]:
        routes, path_fields = self._exact.get(path), None
        if routes is None:
            for pattern, candidates in self._patterns:
                if match := pattern.fullmatch(path):
                    routes, path_fields = candidates, match.groupdict()
                    break
            else:
                raise Refusal(Code.NOT_FOUND, "ROUTE_NOT_FOUND", "There is no such route. See /explorer.")
        if method not in routes:
            allow = ", ".join(routes)
            raise Refusal(Code.INVALID_ARGUMENT, "METHOD_NOT_ALLOWED", f"This route takes {allow}.", allow=allow)
        return routes[method], path_fields
