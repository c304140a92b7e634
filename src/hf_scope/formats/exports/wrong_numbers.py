"""Wrong versions of an answer that is a number, a date or a season, written the same way."""

import random
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

_MONTHS = str.split(
    "January February March April May June July August September October November December"
)
_CARDINALS = str.split(
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
_TENS = str.split("twenty thirty forty fifty sixty seventy eighty ninety")
_ORDINALS = str.split(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_WEEKDAYS = str.split("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
_SEASONS = str.split("spring summer autumn winter")
_NUMBER = re.compile(
    r"(?<![\w.])(?<![A-Z]-)(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?)(?!\d)"
    r"(?P<ending>(?:st|nd|rd|th|s)\b|:\d\d\b)?"
)
_MONTH = re.compile(rf"\b({'|'.join(_MONTHS)})\b")
_COUNT = re.compile(rf"\b({'|'.join(_CARDINALS + _TENS)})\b", re.I)
_ALONE = re.compile(
    r"(?:(?:in|on|during|every|the|early|late) )*(\w+)(?: (?:century|place|floor|of \w+))?", re.I
)
# "More than 40" is as true as "more than 50", so a bound is only ever moved outwards.
_AT_LEAST = re.compile(r"(?:(?<!no )more than|over|at least|above|after|exceed\w*)\W*$", re.I)
_AT_MOST = re.compile(r"(?:(?:less|fewer|no more) than|under|below|before|within)\W*$", re.I)
_SINGULAR = re.compile(r"(?<=\d )(second|minute|hour|day|week|month|year|mile|metre|meter)$")
_FACTORS = (0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 1.3, 1.5, 1.75, 2, 2.5, 3, 4, 5)
_MAX_WORDS = 8
_MAX_DIGITS = 18


def wrong_numbers(answer: str, before: str, rng: random.Random) -> list[str]:
    """The most plausible first; none if the answer is no number. `before` is the text up to it."""
    if len(answer.split()) > _MAX_WORDS:
        return []
    found = _NUMBER.search(answer) or _COUNT.search(answer)
    lead = (before + answer[: found.start() if found else 0])[-30:]
    direction = 1 if _AT_LEAST.search(lead) else -1 if _AT_MOST.search(lead) else 0
    if found and found.re is _NUMBER:
        versions = _with_other_digits(answer, direction, rng)
    else:
        versions = _with_other_word(answer, found, direction, rng)
    return [version for version in dict.fromkeys(versions) if version != answer]


def _steps(steps: list[float], middle: float, direction: int, rng: random.Random) -> list[float]:
    """The nearer ones first, in random order, so that the answer is not always mid-range."""
    allowed = [step for step in steps if (step - middle) * direction >= 0 and step != middle]
    allowed.sort(key=lambda step: max(step, 1 / step) if middle else abs(step))
    near = allowed[: max(len(allowed) * 2 // 3, 4)]
    return rng.sample(near, len(near)) + allowed[len(near) :]


def _with_other_digits(answer: str, direction: int, rng: random.Random) -> Iterator[str]:
    numbers = list(_NUMBER.finditer(answer))
    if any(len(number["digits"]) > _MAX_DIGITS for number in numbers):
        return
    years = [number for number in numbers if _is_year(number)]
    counted = [n for n in numbers if (n["ending"] or "s") != "s" or _MONTH.search(answer)]
    if years:
        moves = _steps([-23, -17, -12, -9, -6, -4, -2, 2, 4, 6, 9, 12, 17, 23], 0, direction, rng)
        versions = (_other_years(answer, years, int(move)) for move in moves)
    elif counted or all(re.fullmatch("[0-6]", number["digits"]) for number in numbers):
        moves = _steps([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6, 7], 0, direction, rng)
        versions = (_shifted(answer, counted or numbers, int(move)) for move in moves)
    else:
        factors = _steps(list(_FACTORS), 1, direction, rng)
        versions = (_scaled(answer, numbers, factor) for factor in factors)
    yield from filter(None, versions)


def _is_year(number: re.Match[str]) -> bool:
    return bool(re.fullmatch(r"(1\d{3}|20\d\d)s?", number[0]))


def _other_years(answer: str, years: list[re.Match[str]], move: int) -> str | None:
    if any(year["ending"] for year in years):  # The 1920s.
        move = 10 * round(move / 5)
    if re.search(r"\d{4}[-–/]\d\d\b(?![-/])", answer):  # 1914–18 must keep its length.
        answer = re.sub(
            r"(?<=\d{4}[-–/])\d\d\b", lambda end: f"{(int(end[0]) + move) % 100:02}", answer
        )
    latest = max(int(year["digits"]) for year in years)
    if latest <= date.today().year < latest + move:
        return None
    return _replaced(answer, {y: f"{int(y['digits']) + move}{y['ending'] or ''}" for y in years})


def _shifted(answer: str, numbers: list[re.Match[str]], move: int) -> str | None:
    """For small counts, ordinals, days of the month and hours."""
    new = {}
    for number in numbers:
        digits, ending = number["digits"], number["ending"] or ""
        old = int(Decimal(digits.replace(",", "")))
        value = old + move
        most = 28 if _MONTH.search(answer) else 21 if "century" in answer and old <= 21 else None
        if ending.startswith(":"):
            most = 12 if old <= 12 else 23
        elif ending not in ("", "s"):
            ending = _ordinal_ending(value)
        elif not most and value == 1 and answer != number[0]:  # Not "1 days".
            return None
        if not 1 <= value <= (most or value):
            return None
        new[number] = f"{value:0{len(digits) if digits[0] == '0' else 1}}{ending}"
    return _SINGULAR.sub(r"\g<0>s", _replaced(answer, new))


def _ordinal_ending(value: int) -> str:
    return "th" if 10 < value % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")


def _scaled(answer: str, numbers: list[re.Match[str]], factor: float) -> str | None:
    """All numbers alike, so that a range stays one. Each stays as round as it was."""
    new = {}
    for number in numbers:
        digits = number["digits"]
        old = Decimal(digits.replace(",", ""))
        decimals = len(digits.partition(".")[2])
        zeros = 0 if decimals else len(str(old)) - len(str(old).rstrip("0"))
        unit = Decimal(10) ** (zeros - decimals)
        if zeros and old < 5 * unit:
            unit /= 2
        value = (old * Decimal(str(factor)) / unit).to_integral_value() * unit
        is_share = re.search(r"%|per ?cent", answer) and old <= 100
        if (old and not value) or (is_share and value > 100) or (value == 1 and not decimals):
            return None
        written = f"{value:{',' if ',' in digits else ''}.{decimals}f}"
        new[number] = written.zfill(len(digits) * (digits[0] == "0")) + (number["ending"] or "")
    return _replaced(answer, new)


def _with_other_word(
    answer: str, count: re.Match[str] | None, direction: int, rng: random.Random
) -> Iterator[str]:
    if count:
        is_tens = count[1].lower() in _TENS
        match, series = count, _TENS if is_tens else _CARDINALS
    elif alone := _ALONE.fullmatch(answer):
        every = (_MONTHS, _WEEKDAYS, _SEASONS, _ORDINALS, ["one", *_CARDINALS])
        match, word = alone, alone[1].lower()
        series = next((s for s in every if word in map(str.lower, s)), [])
    else:
        return
    if not series:
        return
    place = [word.lower() for word in series].index(match[1].lower())
    moves = [float(other - place) for other in range(len(series)) if abs(other - place) <= 7]
    for move in _steps(moves, 0, direction, rng):
        word = series[place + int(move)]
        word = word.capitalize() if match[1][0].isupper() else word
        yield answer[: match.start(1)] + word + answer[match.end(1) :]


def _replaced(answer: str, new: dict[re.Match[str], str]) -> str:
    for match, text in reversed(new.items()):
        answer = answer[: match.start()] + text + answer[match.end() :]
    return answer
