"""The definitions that are measured: two recorded ones, and generated ones of other shapes."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Counts:
    """The lengths of a reply's lists."""

    issues: int
    output_columns: int
    expression_types: int


@dataclass(frozen=True)
class Workload:
    name: str
    resource: str
    columns: list[dict[str, Any]]
    transform: dict[str, Any]
    expected: Counts
    postgres_ddl: str = ""
    is_declared: bool = False

    def declared(self) -> "Workload":
        """The same, with a meaning declared for every column."""
        return replace(self, name=f"{self.name} with meaning", is_declared=True)

    def declarations(self) -> dict[str, dict[str, str]]:
        def meaning(kind: str) -> dict[str, str]:
            if kind in ("string", "timestamp", "timestamptz"):
                return {"zone_in": "UTC"}
            is_number = kind.startswith(("int", "float", "decimal"))
            return {"canonical": "amount" if is_number else "plain"}

        return {column["name"]: meaning(column["logical_type"]) for column in self.columns}

    def snapshot(self) -> bytes:
        return json.dumps({"resources": {self.resource: self.columns}}).encode()


def recorded(name: str) -> Workload:
    case = json.loads(Path(__file__).with_name(f"bench-{name}.json").read_bytes())
    counts = case["expected"]
    expected = Counts(0, counts["output_column_count"], counts["expression_type_count"])
    return Workload(
        name, case["resource"], case["columns"], case["transform"], expected, case["postgres_ddl"]
    )


def catalog(field_count: int) -> bytes:
    fields = {
        f"other_{i}": {"currency": "USD", "tax_basis": "gross"} for i in range(2, field_count)
    }
    fields |= {"amount": {"currency": "EUR", "tax_basis": "net"}, "plain": {"type": "string"}}
    return json.dumps({"canonical_fields": fields}).encode()


SMALL, LARGE = recorded("small"), recorded("large")
RECORDED = SMALL, LARGE, SMALL.declared(), LARGE.declared()

# The width of a generated table, where width is not the point.
NARROW = 10


def field(index: int) -> str:
    return f"field_{index:05}"


def misspelt(index: int) -> str:
    """No table has it, but it is close enough to a column to earn a suggestion."""
    return f"feld_{index:05}"


def generated(name: str, width: int, steps: list[Any], expected: Counts) -> Workload:
    """`steps` over a table of `width` string columns."""
    columns = [
        {"name": field(i), "logical_type": "string", "is_nullable": True, "is_primary_key": False}
        for i in range(width)
    ]
    transform = {"version": 1, "resources": {"items": {"steps": steps}}}
    return Workload(name, "items", columns, transform, expected)


def many_steps(count: int) -> Workload:
    """Each step makes a new column from the last one."""
    steps = [
        {"compute": {field(i): {"trim": {"col": field(i - 1)}}}}
        for i in range(NARROW, NARROW + count)
    ]
    return generated("steps", NARROW, steps, Counts(0, NARROW + count, 2 * count))


def many_faulty_steps(count: int) -> Workload:
    """Each step makes a new column, and also reads an unknown one."""
    steps = [
        {"compute": {field(i): {"col": field(i - 1)}, "lost": {"col": misspelt(i - 1)}}}
        for i in range(NARROW, NARROW + count)
    ]
    return generated("faulty steps", NARROW, steps, Counts(count, NARROW + count, count))


def many_columns(count: int) -> Workload:
    """One step rewrites every column."""
    step = {"compute": {field(i): {"trim": {"col": field(i)}} for i in range(count)}}
    return generated("columns", count, [step], Counts(0, count, 2 * count))


def many_unknown_columns(count: int) -> Workload:
    """One step misspells every column."""
    step = {"compute": {field(i): {"trim": {"col": misspelt(i)}} for i in range(count)}}
    return generated("unknown columns", count, [step], Counts(count, count, 0))


def many_issues(count: int) -> Workload:
    """Mistakes of several kinds, in turn."""
    text = {"col": field(0)}
    mistakes = [
        {"lower": {"col": misspelt(0)}},
        {"abs": text},
        {"replace": text},
        {"year": text},
    ]
    step = {"compute": {f"lost_{i}": mistakes[i % len(mistakes)] for i in range(count)}}
    # Every argument but the unknown column has a type.
    typed = count - len(range(0, count, len(mistakes)))
    return generated("issues", NARROW, [step], Counts(count, NARROW, typed))


def deep_nesting(calls: int) -> Workload:
    expression: dict[str, Any] = {"col": field(0)}
    for _ in range(calls):
        expression = {"trim": [expression]}
    step = {"compute": {field(0): expression}}
    return generated("deep", NARROW, [step], Counts(0, NARROW, calls + 1))


def many_patterns(count: int) -> Workload:
    """No two patterns are the same."""
    patterns = [
        rf"(?i)^(?P<user>[\w.+-]{{1,{i + 1}}})@((?:[a-z\d-]+\.)+\p{{L}}{{2,}})$"
        for i in range(count)
    ]
    entries = {
        f"part_{i}": {"regex_extract": [{"col": field(0)}, pattern, 2]}
        for i, pattern in enumerate(patterns)
    }
    return generated("regex", NARROW, [{"compute": entries}], Counts(0, NARROW + count, 4 * count))


def wide_table(width: int) -> Workload:
    """A short question with a long answer."""
    return generated("wide", width, [{"drop": [field(0)]}], Counts(0, width - 1, 0))


def many_sums(count: int) -> Workload:
    """Version 2: each step adds exact, declared amounts, and rounds the result."""
    money = {"logical_type": "decimal", "precision": 12, "scale": 2}
    steps = [
        {
            "compute": {
                field(i): {
                    "to_decimal": [
                        {"add": [{"col": field(i - 1)}, {"multiply": [{"col": field(0)}, 1.19]}]},
                        12,
                        2,
                    ]
                }
            }
        }
        for i in range(NARROW, NARROW + count)
    ]
    plain = generated("sums", NARROW, steps, Counts(0, NARROW + count, 8 * count))
    columns = [column | money for column in plain.columns]
    return replace(
        plain, columns=columns, transform=plain.transform | {"version": 2}, is_declared=True
    )
