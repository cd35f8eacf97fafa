"""PDF: the text, the title and the links.

A small PDF can make its parser loop or fill the memory, so the parser runs in a child process.
"""

import atexit
import contextlib
import json
import os
import re
import subprocess
import sys
import threading
from itertools import islice
from pathlib import Path
from typing import Any

from lagotto.core.records import Document, Link
from lagotto.extract.links import (
    MAX_ANCHOR,
    MAX_LINKS,
    TOO_MANY_LINKS,
    Resolver,
    squeeze,
    written_links,
)
from lagotto.extract.sniffing import PDF

_NO_TITLE = re.compile(r"(?i)|untitled.*|microsoft \w+ - .*|\S+\.(?:dvi|docx?|tex|pdf|e?ps|indd)")
# PDFium marks a hyphen at the end of a line with U+FFFE or U+0002.
_NOT_TEXT = re.compile(r"[\x00-\x08\r\ufffe\ud800-\udfff]")


class _Worker:
    """The child process. It starts on first use, and ends when its input is closed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def ask(self, body: bytes) -> list[dict[str, Any]]:
        """What the child says about a file. The last message has the problem, if any."""
        messages = []
        with self._lock:
            try:
                child = self._running()
                assert child.stdin and child.stdout
                with contextlib.suppress(OSError, ValueError):
                    child.stdin.writelines((b"%d\n" % len(body), body))
                    child.stdin.flush()
                    for line in child.stdout:
                        messages.append(json.loads(line))
                        if "problem" in messages[-1]:
                            return messages
            finally:
                if not messages or "problem" not in messages[-1]:
                    self.stop()
        return [*messages, {"problem": "the PDF takes too much time or memory to read"}]

    def _running(self) -> "subprocess.Popen[bytes]":
        if self._child is None or self._child.poll() is not None:
            self.stop()
            self._child = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("pdf_worker.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        return self._child

    def stop(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
            with contextlib.suppress(OSError, ValueError):
                child.communicate()


_workers: dict[int, _Worker] = {}


def _worker() -> _Worker:
    """This process's own worker: a forked process must not talk to its parent's."""
    return _workers.setdefault(os.getpid(), _Worker())


atexit.register(lambda: _worker().stop())


def read_pdf(url: str, body: bytes, detail: bool) -> Document:
    messages = _worker().ask(body)
    pages = [message for message in messages if "text" in message]
    text = _NOT_TEXT.sub("", "\n".join(page["text"] for page in pages)).strip()
    title = squeeze(_NOT_TEXT.sub("", messages[0].get("title", "")))
    links = _links(url, pages, text, detail)
    problem = messages[-1]["problem"] or (TOO_MANY_LINKS if len(links) > MAX_LINKS else "")
    return Document(
        content_type=PDF,
        title=squeeze(text[:200].partition("\n")[0]) if _NO_TITLE.fullmatch(title) else title,
        text=text,
        links=links[:MAX_LINKS],
        truncated=bool(problem and text),
        problem=problem,
    )


def _links(url: str, pages: list[dict[str, Any]], text: str, detail: bool) -> list[Link]:
    """The link annotations, then the URLs that are only written out."""
    resolver = Resolver(url)
    annotations = (annotation for page in pages for annotation in page["links"])
    links = [
        Link(target, squeeze(_NOT_TEXT.sub("", anchor))[:MAX_ANCHOR])
        for reference, anchor in islice(annotations, MAX_LINKS + 1)
        if (target := resolver.resolve(reference)) and target != url
    ]
    linked = {link.url for link in links}
    written = islice(written_links(text, detail), MAX_LINKS + 1)
    return list(dict.fromkeys(links + [link for link in written if link.url not in linked]))
