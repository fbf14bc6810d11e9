"""When a capture was made. A replayed response says so as archives do, in `Memento-Datetime` (RFC 7089)."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, parsedate_to_datetime
from typing import NamedTuple

from scrapy.http import Response
from scrapy.settings import BaseSettings

from topiccrawl.errors import UserError
from topiccrawl.pages.exchange import MEMENTO_DATETIME

#: The flag of a response that came from an archive. Without it, `Memento-Datetime` is not believed.
ARCHIVED = "archived"

_YEAR_MONTH_DAY = re.compile(r"(\d{4})(?:[-/.]?(\d\d?)(?:[-/.]?(\d\d?))?)?")


class Period(NamedTuple):
    """The time in which a capture must have been made to answer a request."""

    start: datetime
    end: datetime

    @property
    def middle(self) -> datetime:
        """Of several captures, the nearest to this moment answers."""
        return self.start + (self.end - self.start) / 2

    def holds(self, moment: datetime) -> bool:
        return self.start <= moment <= self.end

    def __str__(self) -> str:
        return f"from {self.start:%Y-%m-%d} to {self.end:%Y-%m-%d}"


def replay_period(settings: BaseSettings) -> Period | None:
    """The year, month, day or moment that REPLAY_DATE names, with REPLAY_MARGIN_DAYS added at both ends."""
    if not (written := str(settings["REPLAY_DATE"] or "").strip()):
        return None
    try:
        start, end = _named_period(written)
    except (ValueError, OverflowError):
        raise UserError(f"REPLAY_DATE={written} is no date: write 2019, 2019-06 or 2019-06-30") from None
    days = str(settings["REPLAY_MARGIN_DAYS"])
    with suppress(OverflowError):
        if days.isdecimal():
            return Period(start - timedelta(int(days)), end + timedelta(int(days)))
    raise UserError(f"REPLAY_MARGIN_DAYS={days} does not fit: write a number of days, such as 0, 90 or 3650")


def _named_period(written: str) -> Period:
    if not (parts := _YEAR_MONTH_DAY.fullmatch(written)):
        moment = _in_utc(datetime.fromisoformat(written))
        return Period(moment, moment)
    year, month, day = parts.groups()
    last_month = int(month or 12)
    last_day = int(day or monthrange(int(year), last_month)[1])
    return Period(
        datetime(int(year), int(month or 1), int(day or 1), tzinfo=UTC),
        datetime(int(year), last_month, last_day, 23, 59, 59, tzinfo=UTC),
    )


def _in_utc(moment: datetime) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)


def record_moment(written: str) -> datetime | None:
    """The date of a WARC record, or of an ARC record, which has only its digits."""
    digits = re.sub(r"\D", "", written)[:14]
    digits += "00000101000000"[len(digits) :]
    with suppress(ValueError):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}Z")
    return None


def dated(response: Response, moment: datetime | None) -> Response:
    """`response`, marked as a capture that was made at `moment`."""
    response.flags.append(ARCHIVED)
    if moment:
        response.headers[MEMENTO_DATETIME] = format_datetime(moment, usegmt=True)
    return response


def captured_at(response: Response) -> datetime:
    """When the server gave `response`: now, unless it is replayed."""
    if ARCHIVED in response.flags:
        with suppress(ValueError, OverflowError):
            written = (response.headers.get(MEMENTO_DATETIME) or b"").decode("latin-1")
            return _in_utc(parsedate_to_datetime(written))
    return datetime.now(UTC)
