"""The ratings and the sums of money that a text mentions. A range counts as its middle."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from babel.numbers import NumberFormatError, list_currencies, parse_decimal

# One locale for each way of grouping digits: 1,000.5, 1,00,000, 1.000,5, 1'000 and 1 000.
_LOCALES = ("en_US", "en_IN", "de_DE", "de_CH", "fr_FR")
_DIGITS = r"\d+(?:[.,']\d+|[ \u202f\xa0]\d{3}(?!\d))*"
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_TO = r" ?(?:-|\u2013|to|and|or) ?"
_FACTORS = {"k": 1e3, "thousand": 1e3, "lakh": 1e5, "m": 1e6, "mm": 1e6, "million": 1e6, "crore": 1e7, "billion": 1e9}
_CURRENCY = rf"(?:[A-Z]{{0,2}}[$\xa3-\xa5\u20a0-\u20bf]|\b(?-i:{'|'.join(list_currencies())})\b|dollars|pounds|euros)"
_SUM = rf"({_CURRENCY} ?)?({_DIGITS})(?: ?({'|'.join(_FACTORS)})s?\b)?( ?{_CURRENCY}(?! ?\d))?"
_PERIODS = {"year": "year|yr|annu", "month": "month|mo\\b", "week": "week|wk", "day": "day|daily", "hour": "hour|hr"}
_EACH = r"\ban? |\bper |\bfor the |/ ?|\b(?=\w+ly\b|annual)"
_PER = rf"(?:{_EACH})(?:{'|'.join(f'(?P<{n}>{w})' for n, w in _PERIODS.items())})\w*"
_MONEY = re.compile(rf"(?i)(?<![\w.,]){_SUM}(?:{_TO}{_SUM})?(?![\w%]|[.,]\d)(?: ?{_PER})?")
_POINTS = rf"(\d+(?:[.,]\d+)?|{'|'.join(_WORDS)})"
_RATING = re.compile(
    rf"(?i)(?<![\w.,/$-])(?<!out of ){_POINTS}(?:{_TO}{_POINTS})?(?: ?(?:/|out of) ?{_POINTS})?(?![\w%/]|[.,]\d|-\w)"
)
# A number before any other word counts something, as in "4 years", or explains the scale, as in "1 is poor".
_COUNTS = re.compile(r" (?!(?:for|on|in|because|since|given|overall|and|but|with|from|stars|due|based)\b)[a-z]")


class Mention(NamedTuple):
    """`marked` says that the text itself shows what the value is, as a currency sign or "out of 10" does."""

    value: float
    start: int
    end: int
    marked: bool = True


def ratings(text: str, top: int | None) -> Iterator[Mention]:
    """On a scale up to `top`. The scale's own description, such as "1 to 10", is no rating."""
    for found in _RATING.finditer(text):
        low, high, out_of = (_number(said) if said else None for said in found.groups())
        if low is None or (high or low) > (top or 100) or _COUNTS.match(text, found.end()):
            continue
        if (not out_of or out_of == (top or out_of)) and (high is None or 0 < high - low <= (top or 10) / 5):
            yield Mention((low + (high or low)) / 2, *found.span(), marked=bool(out_of))


def sums(text: str, period: str) -> Iterator[Mention]:
    """Those that are for this period, or name none."""
    for found in _MONEY.finditer(text):
        before, low, factor, after, before_high, high, high_factor, after_high = found.groups()[:8]
        marked = any((before, factor, after, before_high, high_factor, after_high))
        first, last = _number(low), _number(high or low)
        if first is None or last is None or (not marked and _COUNTS.match(text, found.end())):
            continue
        # In "70-80k" the factor is for both ends.
        first *= _FACTORS.get((factor or (high_factor if first <= last else "") or "").lower(), 1)
        last *= _FACTORS.get(((high_factor if high else factor) or "").lower(), 1)
        if found.lastgroup in (None, period or "year") and first <= last:
            yield Mention((first + last) / 2, *found.span(), marked)


def every(text: str) -> list[float]:
    """Each number in digits, or up to ten in words, whatever it counts."""
    found = map(_number, re.findall(rf"(?i){_DIGITS}|\b(?:{'|'.join(_WORDS)})\b", text))
    return [number for number in found if number is not None]


def periods(text: str) -> list[str]:
    """Each period of pay that the text names, as "hourly" and "a month" do."""
    return list(dict.fromkeys(str(found.lastgroup) for found in re.finditer(f"(?i){_PER}", text)))


def _number(said: str) -> float | None:
    """No sum or rating has three decimals, so "52.000" is fifty-two thousand."""
    if said.lower() in _WORDS:
        return _WORDS.index(said.lower())
    for locale in _LOCALES:
        with suppress(NumberFormatError, ArithmeticError):
            number = parse_decimal(re.sub(r"\s", "\u202f", said), locale, strict=True)
            if int(number.as_tuple().exponent) >= -2 and number < 10**15:
                return float(number)
    return None
