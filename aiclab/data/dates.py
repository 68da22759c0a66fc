"""Parsing a column of dates, in any spelling that has one valid interpretation."""

import re

import pandas as pd

from aiclab.data.options import DATE_ORDERS, AmbiguousFileError, DateOrder

MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
# Each group but `separator` is replaced by a strptime directive, which may be its name.
DATE = re.compile(
    rf"""(?:(?P<a>mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\ )?
    (?P<first>[12]\d{{3}}|\d\d?|{MONTH})(?:st|nd|rd|th)?(?P<separator>[-/.年년]?\ ?)(?:of\ )?
    (?P<second>(?<!\d)\d\d?|{MONTH})(?:st|nd|rd|th)?[-/.,月월]{{0,2}}\ ?'?
    (?P<third>(?<!\d)(?:[12]\d{{3}}|\d\d?))[.日일]?
    (?:(?:,?\ |T)(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d)(?:\.(?P<f>\d+))?)?
       \ ?(?P<p>[ap]m)?\ ?(?:(?P<z>Z|[-+]\d\d(?::?\d\d)?)|UTC|GMT)?)?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


def parse_dates(texts: list[str], name: str, date_order: DateOrder | None) -> pd.Series | None:
    """Parse the unique `texts` of the column `name`. Return None unless they are all dates."""
    # pandas parses these two words as the current time, whatever the format.
    if not DATE.fullmatch(texts[0]) or "now" in texts or "today" in texts:
        return None
    series, candidates = pd.Series(texts), {}
    for order in DATE_ORDERS:
        # A sample rejects most wrong orders quickly.
        if len(texts) > 1000 and _parse_in_order(series[::97], order, date_order) is None:
            continue
        if (dates := _parse_in_order(series, order, date_order)) is not None:
            candidates[order] = dates
    if not candidates:
        return None
    if date_order in candidates:
        return candidates[date_order]
    dates, *others = candidates.values()
    is_order_dependent = len(candidates) < len(DATE_ORDERS)
    is_iso = pd.Series([text[:4].isdigit() for text in texts])
    if others := [other for other in others if not dates.equals(other)]:
        index = int((dates != others[0]).argmax())
        problem = f"{texts[index]} could be {dates[index]:%d %B %Y} or {others[0][index]:%d %B %Y}"
    elif is_order_dependent and is_iso.any() and is_iso.equals(dates.dt.day <= 12):
        problem = (
            f"{texts[is_iso.argmin()]} is text but {dates[is_iso.argmax()]:%d %B %Y} is a date, so "
            "a spreadsheet may have swapped the latter's day and month. If so, correct the file"
        )
    else:
        return dates
    question = f"In the column {name!r}, {problem}. In which order are its dates written?"
    raise AmbiguousFileError(question, "date_order", {key: DATE_ORDERS[key] for key in candidates})


def _parse_in_order(
    texts: pd.Series, order: DateOrder, date_order: DateOrder | None
) -> pd.Series | None:
    """Parse `texts` with one format after another, since a column may mix spellings."""
    parts, has_zone = [], False
    while len(texts):
        if not (date_format := _infer_format(texts.iloc[0], order, date_order)):
            return None
        dates = pd.to_datetime(texts, format=date_format, errors="coerce", utc=True)
        if pd.isna(dates.iloc[0]):
            return None
        parts.append(dates.dropna().dt.as_unit("us"))
        texts, has_zone = texts[dates.isna()], has_zone or "%z" in date_format
    return pd.concat(parts).sort_index().dt.tz_convert("UTC" if has_zone else None)


def _infer_format(text: str, order: DateOrder, date_order: DateOrder | None) -> str | None:
    """Return the strptime format of `text`, or None if it is not a date in `order`."""
    if not (match := DATE.fullmatch(text)) or (match["first"] + match["second"]).isalpha():
        return None
    first, separator, second, third = match.group("first", "separator", "second", "third")
    if first.isalpha():
        order = "mdy"
    elif len(first) == 4:
        order = "ymd"
    elif second.isalpha():
        order = "dmy"
    elif separator == " " or (order == "ymd" and separator != "-" and date_order != "ymd"):
        return None
    elif len(third) < 4 and separator != "/" and len(first + second) < 4 and not date_order:
        return None  # a code such as 1.2.10
    directives = {key: key for key in "aHMSfpz"} | {"H": "I" if match["p"] else "H"}
    for key, field in zip(("first", "second", "third"), order, strict=True):
        if match[key].isalpha():
            field = {"sept": "bt"}.get(match[key].lower(), "B" if len(match[key]) > 3 else "b")
        directives[key] = "Y" if field == "y" and len(match[key]) == 4 else field
    for key in sorted(filter(match.group, directives), key=match.start, reverse=True):
        text = f"{text[: match.start(key)]}%{directives[key]}{text[match.end(key) :]}"
    return text
