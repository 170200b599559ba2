"""BIP-340 signatures and bech32, from whichever libraries this Python has.

coincurve has no wheel for Python 3.14, and pynostr needs it. Where they are absent, nostr-sdk signs
and the reference `bech32` package spells. Both curves are libsecp256k1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from typing import Protocol

from cryptography.hazmat.primitives.asymmetric import ec

from bro.jsonio import dump_json

_EVEN_Y = b"\x02"
_CHECKSUM_LENGTH = 6


@dataclass(frozen=True)
class Signer:
    public: bytes
    sign: Callable[[bytes], bytes]


class Curve(Protocol):
    """Each method raises ValueError for a number that is not a key."""

    def signer(self, secret: bytes) -> Signer: ...

    def verify(self, public: bytes, digest: bytes, signature: bytes) -> bool: ...

    def point(self, public: bytes) -> ec.EllipticCurvePublicKey:
        """The key as OpenSSL takes it."""

    def exchange_once(self, secret: bytes, public: bytes) -> bytes:
        """ECDH for a key that is used once, whose timing nobody can sample twice."""


class Bech32(Protocol):
    """Of any length: an nprofile and an ncryptsec pass BIP-173's 90 characters."""

    def encode(self, prefix: str, data: bytes) -> str: ...

    def decode(self, text: str) -> bytes | None:
        """The data of a text in lower case, or None if its checksum fails."""


class Coincurve:
    def __init__(self) -> None:
        import coincurve

        self._library = coincurve
        # Parsing takes a square root, and most events are the owner's.
        self._author = lru_cache(maxsize=16)(coincurve.PublicKeyXOnly)

    def signer(self, secret: bytes) -> Signer:
        key = self._library.PrivateKey(secret)
        return Signer(key.public_key_xonly.format(), key.sign_schnorr)

    def verify(self, public: bytes, digest: bytes, signature: bytes) -> bool:
        return bool(self._author(public).verify(signature, digest))

    def point(self, public: bytes) -> ec.EllipticCurvePublicKey:
        # OpenSSL is slower to work out y.
        whole = self._library.PublicKey(_EVEN_Y + public).format(compressed=False)
        return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256K1(), whole)

    def exchange_once(self, secret: bytes, public: bytes) -> bytes:
        return bytes(self._library.PublicKey(_EVEN_Y + public).multiply(secret).format()[1:])


class NostrSdk:
    def __init__(self) -> None:
        import nostr_sdk

        self._library = nostr_sdk

    def signer(self, secret: bytes) -> Signer:
        try:
            keys = self._library.Keys(self._library.SecretKey.parse(secret.hex()))
        except self._library.NostrSdkError:
            raise ValueError("not a secret key") from None
        public = bytes.fromhex(keys.public_key().to_hex())
        return Signer(public, lambda digest: bytes.fromhex(keys.sign_schnorr(digest)))

    def verify(self, public: bytes, digest: bytes, signature: bytes) -> bool:
        # It verifies only events, but `verify_signature` takes the id on trust: any digest will do.
        signed = {"id": digest.hex(), "pubkey": public.hex(), "sig": signature.hex()}
        blank = {"created_at": 0, "kind": 0, "tags": [], "content": ""}
        try:
            return bool(self._library.Event.from_json(dump_json(signed | blank)).verify_signature())
        except self._library.NostrSdkError:
            raise ValueError("not a public key, or not a signature") from None

    def point(self, public: bytes) -> ec.EllipticCurvePublicKey:
        return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256K1(), _EVEN_Y + public)

    def exchange_once(self, secret: bytes, public: bytes) -> bytes:
        return exchanger(secret).exchange(ec.ECDH(), self.point(public))


class PynostrBech32:
    def __init__(self) -> None:
        from pynostr import bech32

        self._library = bech32

    def encode(self, prefix: str, data: bytes) -> str:
        groups = self._library.convertbits(data, 8, 5)
        return str(self._library.bech32_encode(prefix, groups, self._library.Encoding.BECH32))

    def decode(self, text: str) -> bytes | None:
        _, groups, encoding = self._library.bech32_decode(text)
        if encoding is not self._library.Encoding.BECH32:
            return None
        data = self._library.convertbits(groups, 5, 8, False)
        return None if data is None else bytes(data)


class ReferenceBech32:
    def __init__(self) -> None:
        import bech32

        self._library = bech32

    def encode(self, prefix: str, data: bytes) -> str:
        return str(self._library.bech32_encode(prefix, self._library.convertbits(data, 8, 5)))

    def decode(self, text: str) -> bytes | None:
        # Its `bech32_decode` stops at 90 characters.
        prefix, _, letters = text.rpartition("1")
        groups = [self._library.CHARSET.find(letter) for letter in letters]
        if not prefix or len(groups) < _CHECKSUM_LENGTH or -1 in groups:
            return None
        if not self._library.bech32_verify_checksum(prefix, groups):
            return None
        data = self._library.convertbits(groups[:-_CHECKSUM_LENGTH], 5, 8, False)
        return None if data is None else bytes(data)


def exchanger(secret: bytes) -> ec.EllipticCurvePrivateKey:
    """The secret as OpenSSL takes it, whose ECDH runs in constant time."""
    return ec.derive_private_key(int.from_bytes(secret), ec.SECP256K1())


CURVE: Curve = Coincurve() if find_spec("coincurve") else NostrSdk()
BECH32: Bech32 = PynostrBech32() if find_spec("pynostr") else ReferenceBech32()
