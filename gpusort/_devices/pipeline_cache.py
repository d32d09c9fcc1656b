"""Keeps a device's compiled pipelines on disk, so that only the first process pays for them."""

import contextlib
import hashlib

from .._support.files import cache_folder, read_shared, write_atomically

_DIGEST_SIZE = hashlib.sha256().digest_size


class PipelineCache:
    """One file: a digest, then the driver's bytes. No fault in the file ever raises.

    Drivers may crash on damaged bytes, so the digest is checked first. It covers `identity` too,
    so a file made for another device or driver is ignored.
    """

    def __init__(self, identity: str) -> None:
        self._identity = identity.encode()
        self.path = cache_folder() / f"pipelines-{identity}.bin"
        self.data = self._load()

    def _digest(self, data: bytes) -> bytes:
        return hashlib.sha256(self._identity + data).digest()

    def _load(self) -> bytes:
        try:
            stored = read_shared(self.path)
        except OSError:
            return b""
        digest, data = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
        return data if digest == self._digest(data) else b""

    def save(self, data: bytes) -> None:
        """Store `data` unless the file already holds it."""
        if data != self.data:
            self.data = data
            with contextlib.suppress(OSError):
                write_atomically(self.path, self._digest(data) + data)
