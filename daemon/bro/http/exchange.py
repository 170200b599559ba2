"""One request and its answer."""

import asyncio
import importlib
import ssl
import sys
import threading
import zlib
from collections.abc import AsyncIterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, TypedDict, Unpack

from bro.errors import BroError
from bro.jsonio import Json

if TYPE_CHECKING:
    import httpx

# httpx would import the last two on the event loop, at its first request.
_CLIENT_MODULES = ("httpx", "httpcore", "anyio._backends._asyncio")
# Python's own 5 ms would be paid at each system call that the event loop makes meanwhile.
_SWITCH_INTERVAL = 0.0002
_CONNECT_TIMEOUT = 8.0
_PACKINGS = ("gzip", "x-gzip", "deflate")

_loading = threading.Lock()
_is_loaded = threading.Event()


class FetchError(BroError):
    """The message names the host and the cause, never the path or query, which may hold a token."""


class Unreachable(FetchError):
    """No connection was made, so nothing was sent."""


class TooLarge(FetchError):
    """The answer is longer than the caller allows."""


class Request(TypedDict, total=False):
    """What a request carries, named as httpx names it."""

    headers: Mapping[str, str]
    params: Mapping[str, str]
    json: Json
    content: bytes | AsyncIterable[bytes]
    files: Mapping[str, tuple[str, bytes]]


@dataclass(frozen=True)
class Response:
    """`url` is the last one after redirects, and the names in `headers` are lower case.

    `private` says that `bro.web` had it from a private address: only then may the links in it be
    `trusted`.
    """

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    private: bool = False
    # Each `Set-Cookie`, which cannot be joined as other headers are.
    cookies: Sequence[str] = ()

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300


@cache
def tls_context() -> ssl.SSLContext:
    """Shared, because loading the certificates takes longer than most requests."""
    import httpx

    return httpx.create_ssl_context()


async def load_client() -> None:
    """Import httpx in a thread that gives way often, so that commands are answered meanwhile."""
    if not _is_loaded.is_set():
        await asyncio.to_thread(_import_client)


def _import_client() -> None:
    with _loading:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_INTERVAL)
        try:
            # Its command line would bring in rich and pygments. It does without when this fails.
            sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
            for name in _CLIENT_MODULES:
                with suppress(ImportError):  # a later release may be laid out otherwise
                    importlib.import_module(name)
        finally:
            sys.setswitchinterval(usual)
        _is_loaded.set()


async def send(
    method: str,
    url: str,
    *,
    max_bytes: int,
    address: str | None = None,
    tls: ssl.SSLContext | None = None,
    **request: Unpack[Request],
) -> Response:
    """Make one request. Any status is returned, and the caller sets the time limit.

    Args:
        max_bytes: The longest body, once unpacked.
        address: The IP address to connect to, if the URL's host is not to be looked up.
        tls: The certificates to trust, if not the usual ones.

    Raises:
        Unreachable, TooLarge, or FetchError for an exchange that broke off.
    """
    await load_client()
    import httpx

    try:
        target = httpx.URL(url)
    except httpx.InvalidURL:
        raise FetchError("not an http or https address") from None
    own_headers = {"host": target.netloc.decode(), "accept-encoding": "gzip"}
    request["headers"] = {**request.get("headers", {}), **own_headers}
    client = httpx.AsyncClient(
        verify=tls or await _trust_for(target),
        trust_env=False,
        timeout=httpx.Timeout(None, connect=_CONNECT_TIMEOUT),
    )
    destination = target.copy_with(host=address) if address else target
    name = {"sni_hostname": target.raw_host.decode()}
    try:
        async with client, client.stream(method, destination, extensions=name, **request) as reply:
            body = b"" if reply.has_redirect_location else await _read(reply, target, max_bytes)
            cookies = reply.headers.get_list("set-cookie")
            return Response(url, reply.status_code, dict(reply.headers), body, cookies=cookies)
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise Unreachable(f"cannot connect to {target.host}: {str(error) or 'no answer'}") from None
    except (httpx.HTTPError, httpx.InvalidURL, zlib.error, UnicodeError) as error:
        kind = type(error).__name__
        raise FetchError(f"the exchange with {target.host} failed ({kind})") from None


async def _trust_for(url: "httpx.URL") -> ssl.SSLContext:
    if url.scheme == "https":
        return await asyncio.to_thread(tls_context)
    return _no_trust()


@cache
def _no_trust() -> ssl.SSLContext:
    """Plain HTTP need not load any certificate."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


async def _read(reply: "httpx.Response", url: "httpx.URL", max_bytes: int) -> bytes:
    # Unpacked a little at a time: httpx would turn one chunk of a compression bomb into 60 MB.
    is_packed = reply.headers.get("content-encoding", "").lower() in _PACKINGS
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    async for chunk in reply.aiter_raw():
        room = max_bytes + 1 - len(body)
        body += unpacker.decompress(chunk, room) if is_packed else chunk
        if max(len(body), reply.num_bytes_downloaded) > max_bytes:
            raise TooLarge(f"{url.host} sent more than {max_bytes:,} bytes")
    return bytes(body)
