// Types, meanings, expressions and steps, in words.
import type { Meaning } from "#generated/assay/v1/assay_pb";
import type { Catalog, Typed } from "./catalog";
import { type Expr, entriesOf, exprOf, field, type Part, type Step, spelling } from "./outline";

export const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;

export function typeName({ logicalType, precision, scale }: Typed): string {
  return precision ? `${logicalType}(${precision},${scale})` : logicalType;
}

export function meaningName(meaning?: Meaning): string {
  if (!meaning) return "";
  const { unit, currency, currencyColumn, taxBasis, zoneIn, needsZone } = meaning;
  const money = currency || (currencyColumn ? `currency in ${currencyColumn}` : "money");
  const clock = zoneIn ? `clock in ${zoneIn}` : needsZone ? "clock in no known zone" : "";
  return [unit === "currency" ? money : unit, taxBasis, clock].filter(Boolean).join(" ");
}

export function typeAndMeaning(type: Typed): string {
  return [typeName(type), meaningName(type.meaning)].filter(Boolean).join(" · ");
}

export function formula(expr: Expr, catalog: Catalog, isOperand = false): string {
  switch (expr.kind) {
    case "column":
      return expr.name;
    case "literal":
      return expr.type === "text" ? JSON.stringify(expr.value) : expr.value;
    case "call": {
      const hints = catalog.functions.get(expr.name)?.hints;
      const operator = expr.args.length === 2 && (hints?.operatorSymbol || hints?.conditionJoin);
      const args = expr.args.map((arg) => formula(arg, catalog, !!operator));
      if (!operator) return `${expr.name}(${args.join(", ")})`;
      return isOperand ? `(${args.join(` ${operator} `)})` : args.join(` ${operator} `);
    }
    default:
      return "…";
  }
}

/** The value of one key of a declaration. */
export function facetName(value: Part): string {
  const tie = field(value, "column");
  return tie ? `in ${spelling(tie.node)}` : spelling(value.node);
}

export function summary({ kind, entries, condition }: Step, catalog: Catalog): string {
  const parts = entries.map(({ name, value }) => {
    if (kind === "compute") return `${name} = ${formula(exprOf(value), catalog)}`;
    if (kind === "rename") return `${name} → ${spelling(value.node)}`;
    const facets = entriesOf(value).map((facet) => facetName(facet.value));
    return facets.length ? `${name}: ${facets.join(" ")}` : name;
  });
  const guard = condition ? formula(condition, catalog) : "";
  return [parts.join(", "), guard].filter(Boolean).join(" where ");
}
