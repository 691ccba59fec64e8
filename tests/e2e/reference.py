"""What a definition means, in plain Python, written from the manual. It knows no SQL.

Types are those that checking declared, by path. Exact numbers are worked out as fractions.
"""

import calendar
import functools
import hashlib
import json
import math
import operator
import re
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from engines import to_float32


class FailureError(Exception):
    """The run must stop if this value reaches the output."""


class CornerError(Exception):
    """One of the corners that docs/sql.md lists: engines may differ."""


class UnreadableError(Exception):
    """A cast of bad text. A failure, unless the step allows null."""


class Zulu(datetime):
    """A wall clock whose text ended in Z."""


class Json(NamedTuple):
    value: object


FAILED = object()
BITS = {"int16": 15, "int32": 31, "int64": 63}
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
MONTHS = {"year": 12, "quarter": 3, "month": 1}
SECONDS = {"week": 604800, "day": 86400, "hour": 3600, "minute": 60, "second": 1}


# Numbers


@functools.cache
def digits_of(kind):
    """(precision, scale), or None."""
    found = re.fullmatch(r"decimal\((\d+),(\d+)\)", kind)
    return found and (int(found[1]), int(found[2]))


def half_away(number, places=0):
    top, bottom = number.as_integer_ratio()
    top, bottom = abs(top) * 10 ** max(places, 0), bottom * 10 ** max(-places, 0)
    whole = (2 * top + bottom) // (2 * bottom)
    return Decimal(f"{-whole if number < 0 else whole}e{-places}")


def narrow(number, kind):
    try:
        return to_float32(number) if kind == "float32" else float(number)
    except OverflowError:
        return math.copysign(math.inf, number)


def fit(value, kind):
    """A value as one of a type. It fails if it is too large."""
    if value is None:
        return None
    if kind in BITS:
        value = int(half_away(value))
        if not -(2 ** BITS[kind]) <= value < 2 ** BITS[kind]:
            raise FailureError
    elif kind.startswith("float"):
        value = narrow(float(value), kind)
    elif digits := digits_of(kind):
        value = half_away(value, digits[1])
        if value.copy_abs() >= 10 ** (digits[0] - digits[1]):
            raise FailureError
    elif kind == "timestamp":
        value = value if isinstance(value, datetime) else wall(value)
    elif kind == "timestamptz":
        value = wall(value).replace(tzinfo=UTC)
    return value


def arithmetic(apply):
    def call(kind, a, b):
        if apply is operator.truediv and b == 0:
            raise FailureError
        if not kind.startswith("float"):
            exact = apply(Fraction(a), Fraction(b))
            return math.trunc(exact) if kind in BITS else exact
        a, b = fit(a, kind), fit(b, kind)
        result = narrow(apply(a, b), kind)
        vanished = result == 0 and a and b and apply in (operator.mul, operator.truediv)
        if math.isfinite(a) and math.isfinite(b) and (math.isinf(result) or vanished):
            raise CornerError
        return result

    return call


def round_to(kind, value, places=0):
    if not kind.startswith("float"):
        return half_away(value, places)
    factor = narrow(float(f"1e{abs(places)}"), kind)
    if math.isinf(factor):
        return value * 0 if places < 0 and math.isfinite(value) else value
    scaled = narrow(value * factor if places >= 0 else value / factor, kind)
    if not abs(scaled) < 2**52:  # Whole already, or no number.
        return value
    result = narrow(round(scaled) / factor if places >= 0 else round(scaled) * factor, kind)
    if math.isinf(result):
        raise CornerError
    return result


def whole(apply):
    return lambda value: apply(value) if math.isfinite(value) else value


def shortest(value, kind):
    """The fewest digits that read back as the float."""
    spellings = (f"{value:.{places}e}" for places in range(17))
    fewest = Decimal(next(text for text in spellings if narrow(float(text), kind) == value))
    exact = Decimal(value).as_tuple().digits
    is_tie = exact[len(fewest.as_tuple().digits) :] == (5,)
    gap = Fraction(math.ulp(value)) * (2**29 if kind == "float32" else 1)
    if is_tie or 2 * abs(Fraction(fewest) - Fraction(value)) == gap:
        raise CornerError
    return Decimal(repr(value)) if kind == "float64" else fewest


def read_number(text, pattern, kind):
    if not re.fullmatch(pattern, text.strip(" ")):
        raise UnreadableError
    try:
        return fit(Decimal(text), kind)
    except FailureError:
        raise UnreadableError from None


def to_int(value):
    return read_number(value, r"[+-]?[0-9]{1,38}", "int64") if isinstance(value, str) else value


def to_decimal(value, own_kind, kind):
    if isinstance(value, str):
        number = r"[+-]?([0-9]{1,38}(\.[0-9]{0,38})?|\.[0-9]{1,38})([eE][+-]?[0-9]{1,2})?"
        return read_number(value, number, kind)
    if isinstance(value, float) and not math.isfinite(value):
        raise FailureError
    return shortest(value, own_kind) if isinstance(value, float) else value


def to_bool(value):
    if not isinstance(value, str):
        return value != 0
    for meaning, words in (True, "true t yes y on 1"), (False, "false f no n off 0"):
        if value.strip(" ").lower() in words.split():
            return meaning
    raise UnreadableError


# Text


def change_case(apply):
    """One letter for one. Python gives several for these, though Unicode has a single one."""
    simple = {"İ": "i"} if apply is str.lower else {"ᾳ": "ᾼ"}
    return lambda text: "".join(
        apply(letter) if len(apply(letter)) == 1 else simple.get(letter, letter) for letter in text
    )


def search(text, pattern):
    return re.search(pattern.replace("$", r"\Z"), text, re.ASCII)


def regex_replace(text, pattern, replacement):
    def expand(match):
        return re.sub(r"\$(\d)", lambda group: match[int(group[1])] or "", replacement)

    return re.sub(pattern.replace("$", r"\Z"), expand, text, flags=re.ASCII)


def enum_map(value, *pairs):
    return next((pairs[i + 1] for i in range(0, len(pairs), 2) if pairs[i] == value), value)


def json_path(value, path):
    try:
        value = json.loads(value) if isinstance(value, str) else value.value
    except ValueError:
        raise FailureError from None
    for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path):
        if name:
            value = value.get(name) if isinstance(value, dict) else None
        else:
            is_there = isinstance(value, list) and int(index) < len(value)
            value = value[int(index)] if is_there else None
    return None if value is None else Json(value)


def show(value, kind):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        if not math.isfinite(value):
            return str(Decimal(value))
        return f"{shortest(value, kind).normalize():f}" if value else "0"
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, Json):
        return json.dumps(value.value, separators=(",", ":"), ensure_ascii=False)
    if isinstance(value, datetime | time):
        text = str(value if kind == "time" else wall(value))
        return (text.rstrip("0") if "." in text else text) + "+00" * (kind == "timestamptz")
    return str(value)


# Dates and times


def wall(value):
    """In UTC."""
    if not isinstance(value, datetime):
        return datetime.combine(value, time())
    return value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value


ISO = re.compile(
    r" *(\d{4})-(\d\d)-(\d\d)"
    r"(?:[Tt ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?([Zz]|[+-]\d\d(?::?[0-5]\d)?)?)? *",
    re.ASCII,
)


def read_iso(text):
    """The clock as it is written, and what follows it."""
    found = ISO.fullmatch(text)
    if not found:
        return None, None
    *fields, fraction, suffix = found.groups("")
    if suffix[1:] and int(suffix[1:].replace(":", "").ljust(4, "0")) > 1400:
        return None, None
    try:
        clock = datetime(*(int(field or 0) for field in fields), int(fraction[:6].ljust(6, "0")))
    except ValueError:
        return None, None
    return clock, suffix.upper()


def read_format(text, layout):
    parts = re.findall(r"%.|.", layout, re.DOTALL)
    numerals = [part.isdigit() or (len(part) == 2 and part != "%%") for part in parts] + [False]
    pattern = ""
    for i, part in enumerate(parts):
        width = "4" if part == "%Y" else "2" if numerals[i - 1] or numerals[i + 1] else "1,2"
        is_field = len(part) == 2 and part != "%%"
        pattern += f"(?P<{part[1]}>[0-9]{{{width}}})" if is_field else re.escape(part[-1])
    found = re.fullmatch(pattern, text)
    defaults = {"Y": 1900, "m": 1, "d": 1, "H": 0, "M": 0, "S": 0}
    try:
        return found and datetime(*map(int, (defaults | found.groupdict()).values()))
    except ValueError:
        return None


def parse_ts(text, layout):
    if not layout.startswith("ISO8601"):
        return read_format(text, layout)
    clock, suffix = read_iso(text)
    if layout == "ISO8601":
        return Zulu.combine(clock, clock.time()) if suffix == "Z" else None if suffix else clock
    if not suffix:
        return None
    digits = suffix[1:].replace(":", "").ljust(4, "0")
    offset = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
    return clock.replace(tzinfo=timezone(-offset if suffix[0] == "-" else offset))


def parse_date(text, layout):
    clock = read_iso(text)[0] if layout == "ISO8601" else read_format(text, layout)
    return clock and clock.date()


def to_date(text):
    day = len(text) == len("2000-01-01") and parse_date(text, "ISO8601")
    if not day:
        raise UnreadableError
    return day


def to_utc(clock, zone):
    if isinstance(clock, Zulu):
        return None
    if zone != "UTC" and clock.year < 1970:
        raise CornerError
    # The later reading of a repeated clock, and of a skipped one too.
    return max(clock.replace(tzinfo=ZoneInfo(zone), fold=fold).astimezone(UTC) for fold in (0, 1))


def like(kind, clock):
    return clock.date() if kind == "date" else clock


def date_trunc(kind, value, period):
    clock = wall(value)
    if period in MONTHS:
        return like(kind, datetime(clock.year, clock.month - (clock.month - 1) % MONTHS[period], 1))
    since_a_monday = clock - datetime.min
    return like(kind, clock - since_a_monday % timedelta(seconds=SECONDS[period]))


def moved(clock, count, period):
    if period in SECONDS:
        return clock + timedelta(seconds=count * SECONDS[period])
    year, month = divmod(12 * clock.year + clock.month - 1 + count * MONTHS[period], 12)
    if not 1 <= year <= 9999:
        raise OverflowError
    day = min(clock.day, calendar.monthrange(year, month + 1)[1])
    return clock.replace(year=year, month=month + 1, day=day)


def date_diff(start, end, period):
    start, end = wall(start), wall(end)
    sign = 1 if end >= start else -1
    if period in SECONDS:
        return sign * (abs(end - start) // timedelta(seconds=SECONDS[period]))
    months = 12 * (end.year - start.year) + end.month - start.month
    if sign * (moved(start, months, "month") - end) > timedelta():
        months -= sign
    return sign * (abs(months) // MONTHS[period])


def comparable(value):
    if isinstance(value, date):
        return wall(value)
    return show(value, "json") if isinstance(value, Json) else value


def comparison(apply):
    return lambda a, b: apply(comparable(a), comparable(b))


equal = comparison(operator.eq)

# These give null for any null argument.
FUNCTIONS = {
    "lower": change_case(str.lower),
    "upper": change_case(str.upper),
    "trim": lambda text: text.strip(WHITE_SPACE),
    "length": len,
    "replace": lambda text, find, new: text.replace(find, new) if find else text,
    "substring": lambda text, start, count=None: text[start - 1 :][:count],
    "concat": lambda *parts: "".join(parts),
    "regex_match": lambda text, pattern: bool(search(text, pattern)),
    "regex_extract": lambda text, pattern, group=0: (m := search(text, pattern)) and m[group],
    "regex_replace": regex_replace,
    "abs": lambda value: value.copy_abs() if isinstance(value, Decimal) else abs(value),
    "floor": whole(math.floor),
    "ceil": whole(math.ceil),
    "eq": equal,
    "neq": comparison(operator.ne),
    "gt": comparison(operator.gt),
    "gte": comparison(operator.ge),
    "lt": comparison(operator.lt),
    "lte": comparison(operator.le),
    "not": operator.not_,
    "to_date": to_date,
    "year": lambda value: wall(value).year,
    "month": lambda value: wall(value).month,
    "day": lambda value: wall(value).day,
    "split_part": lambda text, mark, n: dict(enumerate(text.split(mark), 1)).get(n),
    "strip_prefix": str.removeprefix,
    "strip_suffix": str.removesuffix,
    "enum_map": enum_map,
    "to_int": to_int,
    "to_bool": to_bool,
    "parse_ts": parse_ts,
    "parse_date": parse_date,
    "to_utc": to_utc,
    "json_path": json_path,
    "date_diff": date_diff,
}

# So do these, which are first given the type of their result.
TYPED_FUNCTIONS = {
    "add": arithmetic(operator.add),
    "sub": arithmetic(operator.sub),
    "mul": arithmetic(operator.mul),
    "multiply": arithmetic(operator.mul),
    "div": arithmetic(operator.truediv),
    "divide": arithmetic(operator.truediv),
    "round": round_to,
    "date_trunc": date_trunc,
    "date_add": lambda kind, value, count, period: like(kind, moved(wall(value), count, period)),
}

LITERALS = {
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "timestamptz": datetime.fromisoformat,
    "uuid": UUID,
}


class Outcome(NamedTuple):
    """Of one row."""

    values: dict | None  # None if it is filtered out.
    fails: bool  # A failure reaches the output.
    is_safe: bool  # Nothing failed, not even what the output does not need.


class Evaluation:
    """Of one row. `types` is by path from the step on, and `rates` has rows of the rate table."""

    def __init__(self, types, rates=()):
        self.types, self.rates = types, rates
        self.is_safe, self.allows_null, self.row = True, False, {}

    def run(self, numbered_steps, row):
        self.row = dict(row)
        is_undecided = False
        try:
            for i, step in numbered_steps:
                self.allows_null = step.get("allow_null", False)
                if "filter" in step:
                    passes = self.value(step["filter"], f"[{i}].filter")
                    is_undecided |= passes is FAILED
                    if not passes:
                        return Outcome(None, False, self.is_safe)
                elif "compute" in step:
                    self.compute(step, f"[{i}]")
                else:
                    names, dropped = step.get("rename", {}), step.get("drop", ())
                    self.row = {names.get(k, k): v for k, v in self.row.items() if k not in dropped}
        except (CornerError, OverflowError):  # The latter is a year past 1 to 9999.
            return Outcome(None, False, False)
        return Outcome(self.row, is_undecided or FAILED in self.row.values(), self.is_safe)

    def compute(self, step, path):
        applies = self.value(step["where"], f"{path}.where") if "where" in step else True
        new = {}
        for name in sorted(step["compute"], key=str.encode):
            if applies is True:
                new[name] = self.value(step["compute"][name], f'{path}.compute["{name}"]')
            else:
                new[name] = FAILED if applies is FAILED else self.row.get(name)
        self.row |= new

    def value(self, expression, path):
        if not isinstance(expression, dict):
            return self.literal(expression, self.types.get(path, "string"))
        ((name, args),) = expression.items()
        if name == "col":
            value = self.row[args]  # One written under a where may have been of a narrower type.
            return value if value is FAILED else fit(value, self.types[path])
        args = args if isinstance(args, list) else [args]
        paths = [f"{path}.{name}[{i}]" for i in range(len(args))]
        kind = self.types[path]
        try:
            result = self.call(name, kind, map(self.value, args, paths), args, paths)
            return result if result is FAILED else fit(result, kind)
        except (FailureError, UnreadableError) as error:
            if self.allows_null and isinstance(error, UnreadableError):
                return None
            self.is_safe = False
            return FAILED

    @staticmethod
    def literal(value, kind):
        if kind in LITERALS:
            return fit(LITERALS[kind](value), kind)
        return fit(Decimal(value), kind) if kind.startswith(("int", "float", "dec")) else value

    def call(self, name, kind, lazy, args, paths):
        if name == "if":
            condition = next(lazy)
            chosen = 1 if condition else 2
            return FAILED if condition is FAILED else self.value(args[chosen], paths[chosen])
        if name == "coalesce":
            return next((value for value in lazy if value is not None), None)
        if name in ("and", "or"):
            return self.connect(name == "or", lazy)
        values = list(lazy)
        kinds = [self.types.get(path) for path in paths]
        if name == "is_null":
            return FAILED if values[0] is FAILED else values[0] is None
        if name == "nullif":
            return self.nullif(*values)
        if name == "in":
            tests = (self.call("eq", "bool", [values[0], v], (), ()) for v in values[1:])
            return self.connect(True, tests)
        if name in ("md5", "sha1", "sha256", "sha512"):
            return self.digest(name, values)
        if None in values:
            return None
        return FAILED if FAILED in values else self.apply(name, kind, values, kinds)

    def apply(self, name, kind, values, kinds):
        if name == "to_string":
            return show(values[0], kinds[0])
        if name == "to_decimal":
            return to_decimal(values[0], kinds[0], kind)
        if name == "convert":
            return self.convert(*values)
        if name in TYPED_FUNCTIONS:
            return TYPED_FUNCTIONS[name](kind, *values)
        return FUNCTIONS[name](*values)

    @staticmethod
    def connect(decisive, values):
        seen = []
        for value in values:
            if value is decisive:
                return decisive
            seen.append(value)
        return FAILED if FAILED in seen else None if None in seen else not decisive

    @staticmethod
    def nullif(value, other):
        if value is None or other is None:
            return value
        return FAILED if FAILED in (value, other) else None if equal(value, other) else value

    @staticmethod
    def digest(name, values):
        if FAILED in values:
            return FAILED
        text = "-".join("" if value is None else str(value) for value in values)
        has_value = any(value is not None for value in values)
        return hashlib.new(name, text.encode()).hexdigest() if has_value else None

    def convert(self, amount, source, target, anchor):
        found = [
            rate
            for held, wanted, rate, since, until in self.rates
            if (held, wanted) == (source, target)
            and since is not None
            and wall(since) <= wall(anchor)
            and (until is None or wall(anchor) < wall(until))
        ]
        if len(found) > 1:
            raise FailureError
        return (
            Fraction(amount) * Fraction(str(found[0])) if found and found[0] is not None else None
        )
