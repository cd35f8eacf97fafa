"""FTP, dressed as HTTP: replies become statuses, and a folder's listing a page of links."""

import re
from datetime import UTC, datetime
from email.utils import format_datetime
from http import HTTPStatus

import pycurl

from lagotto.core.dates import http_time
from lagotto.core.records import Headers, Response
from lagotto.net.listing import LISTING_TYPE, set_listing
from lagotto.net.transfer import Transfer
from lagotto.policy.targets import guess_type

_STATUSES = {
    pycurl.E_REMOTE_FILE_NOT_FOUND: 404,
    pycurl.E_REMOTE_ACCESS_DENIED: 404,
    pycurl.E_FTP_COULDNT_RETR_FILE: 404,
    pycurl.E_LOGIN_DENIED: 401,
    pycurl.E_BAD_DOWNLOAD_RESUME: 416,
    pycurl.E_FTP_COULDNT_USE_REST: 416,
}
_UNIX_ENTRY = re.compile(
    rb"([-dl])\S{9,10}\s.{0,200}?\s(?:\S{3,8}\s+\d{1,2}\s+(?:\d{4}|\d?\d:\d\d)"
    rb"|\d{4}-\d\d-\d\d \d\d:\d\d) (.+)"
)
_DOS_ENTRY = re.compile(rb"\d\d-\d\d-\d{2,4}\s+\d\d:\d\d(?:[AP]M)?\s+(<DIR>|[\d,]+)\s+(.+)")


def parse_listing(listing: bytes) -> list[bytes]:
    """The names in a Unix or DOS listing. Those known to be folders end with a slash."""
    names = []
    for line in listing.splitlines():
        if entry := _UNIX_ENTRY.fullmatch(line) or _DOS_ENTRY.fullmatch(line):
            kind, name = entry.groups()
            name = name.partition(b" -> ")[0] if kind == b"l" else name
            if name not in (b".", b"..") and b"/" not in name:
                names.append(name + b"/" if kind in (b"d", b"<DIR>") else name)
    return names


def _http_date(stamp: bytes) -> str:
    try:
        moment = datetime.strptime(stamp.decode(), "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    except ValueError:
        return ""
    return format_datetime(moment, usegmt=True)


class FtpTransfer(Transfer):
    """`lines` holds the server's replies on the control connection."""

    _status = 0
    _asking_for_folder = False

    def options(self) -> dict[int, object]:
        chosen: dict[int, object] = {pycurl.OPT_FILETIME: 1}
        if self._asking_for_folder:
            chosen |= {pycurl.URL: self.url + "/", pycurl.NOBODY: 1}
        elif self._partial:
            chosen[pycurl.RESUME_FROM_LARGE] = self._partial.size
        elif since := self._modified_since():
            chosen[pycurl.TIMECONDITION] = pycurl.TIMECONDITION_IFMODSINCE
            chosen[pycurl.TIMEVALUE] = since
        if self.user_password:
            chosen[pycurl.USERPWD] = self.user_password.encode()
        return chosen

    def goes_on(self, code: int) -> bool:
        """A name that is no file may be a folder, written without its slash."""
        if code != pycurl.E_REMOTE_FILE_NOT_FOUND or self._is_folder or self._asking_for_folder:
            return False
        self._asking_for_folder = True
        return True

    def finish(self, code: int, detail: str) -> Response:
        busy = bool(self.lines) and self.lines[-1].startswith(b"4")
        if not self.response.status and (status := self._outcome(code, busy)):
            self._status, code = status, 0
        elif code:
            self._status = -1
        response = super().finish(code, detail)
        if self._is_folder and response.status == 200 and not response.skipped:
            set_listing(response, parse_listing(response.body))
        return response

    def read_head(self) -> None:
        response = self.response
        if self._status < 0:
            return
        response.status = self._status or (206 if self._partial else 200)
        response.reason = HTTPStatus(response.status).phrase
        if response.status == 301:
            response.headers = [("Location", self.request.url + "/")]
        elif response.status < 300:
            response.headers = (
                [("Content-Type", LISTING_TYPE)] if self._is_folder else self._facts()
            )

    def has_head(self) -> bool:
        return bool(self.response.status)

    @property
    def _is_folder(self) -> bool:
        return self.url.partition("?")[0].endswith("/")

    def _outcome(self, code: int, busy: bool) -> int:
        """The status of a transfer that brought no bytes, or 0 if its end says nothing more."""
        if code:
            return 503 if busy else _STATUSES.get(code, 0)
        if self._asking_for_folder:
            return 301
        retrieved = any(line.startswith((b"125", b"150")) for line in self.lines)
        return 304 if self._modified_since() and not retrieved else 0

    def _modified_since(self) -> int:
        dates = [v for name, v in self.request.headers if name.lower() == "if-modified-since"]
        return int(http_time(dates[0]) or 0) if dates else 0

    def _facts(self) -> Headers:
        """A file's headers. Both MDTM and SIZE answer with 213, and only a time has 14 digits."""
        facts = {"Content-Type": guess_type(self.url)}
        for number in re.findall(rb"(?m)^213 (\d{1,14})\b", b"".join(self.lines)):
            if len(number) == 14:
                facts["Last-Modified"] = _http_date(number)
            elif self._partial:
                size = int(number)
                facts["Content-Range"] = f"bytes {self._partial.size}-{size - 1}/{size}"
            else:
                facts["Content-Length"] = number.decode()
        return [(name, value) for name, value in facts.items() if value]
