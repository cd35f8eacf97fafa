"""Crawler traps: families of URLs that never end and bring nothing new."""

from lagotto.core.records import Document
from lagotto.core.settings import Settings
from lagotto.policy.duds import dud
from lagotto.policy.duplicates import Fingerprint

__all__ = ["Traps", "dud"]


class Traps:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def refusal(self, url: str) -> str:
        folders = url.split("/")
        return "the path repeats itself" if len(folders) - len(set(folders)) > 5 else ""

    def observe(
        self, url: str, document: Document, fingerprint: Fingerprint | None, barren: bool
    ) -> None:
        pass

    def state(self) -> bytes:
        return b""

    def load(self, state: bytes) -> None:
        pass
