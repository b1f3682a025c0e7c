"""The API key, and the signed cookie that stands for it in a browser."""

import hashlib
import hmac
import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from lexfit_services.settings import Settings

COOKIE = "lexfit_session"
SESSION_SECONDS = 7 * 86400


@dataclass(frozen=True)
class Key:
    """A session is its expiry, signed. Any process with the same key can check it, and no other."""

    secret: bytes = field(repr=False)

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        if settings.api_key is None:
            return None
        return cls(settings.api_key.get_secret_value().strip().encode())

    def matches(self, given: bytes) -> bool:
        """Digests are compared, so that the time taken does not even tell the key's length."""
        digests = (hashlib.sha256(text).digest() for text in (given, self.secret))
        return hmac.compare_digest(*digests) and bool(given)

    def new_session(self, seconds: int = SESSION_SECONDS) -> str:
        return self._signed(str(int(time.time()) + seconds))

    def admits(self, session: str) -> bool:
        expiry = session.partition(".")[0]
        is_ours = hmac.compare_digest(self._signed(expiry).encode(), session.encode())
        return is_ours and bool(self.secret) and int(expiry) > time.time()

    def _signed(self, expiry: str) -> str:
        return f"{expiry}.{hmac.digest(self._signing_key, expiry.encode(), 'sha256').hex()}"

    @cached_property
    def _signing_key(self) -> bytes:
        """Slow to derive, so that a stolen cookie is of little use for guessing the key."""
        return hashlib.pbkdf2_hmac("sha256", self.secret, b"lexfit session", 200_000)
