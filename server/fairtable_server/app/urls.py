"""Addresses and origins, as settings give them."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, HttpUrl
from pydantic_settings import NoDecode


def _url(text: str) -> str:
    return str(HttpUrl(text)).rstrip("/") if text else ""


def origin_of(url: str) -> str:
    """As a browser sends it: in lower case, with no path and no default port."""
    if "*" in url:
        raise ValueError("must list whole origins, such as https://casino.example, without wildcards")
    return "/".join(_url(url).split("/")[:3])


def _origins(listed: object) -> object:
    return [origin_of(url) for url in listed.replace(",", " ").split()] if isinstance(listed, str) else listed


Url = Annotated[str, AfterValidator(_url)]
OriginList = Annotated[list[str], NoDecode, BeforeValidator(_origins)]
