// Which functions and columns fit a place, and what a new call starts with. All is read from the
// daemon's catalog.
import type { Node } from "yaml";
import type {
  Argument,
  CanonicalField,
  Column,
  Function as Described,
  Meaning,
} from "#generated/assay/v1/assay_pb";
import type { TransformFunction } from "#generated/ingestion/v1/ingestion_pb";
import { call, column, plain, text } from "./nodes";
import { parse, spelling } from "./outline";

export type Fn = Described & { hints?: TransformFunction };

export interface Catalog {
  /** The one to write in a new definition. */
  version: number;
  functions: Map<string, Fn>;
  canonicalFields: CanonicalField[];
}

/** What an expression of one step may name. */
export interface Scope {
  catalog: Catalog;
  version: number;
  columns: Column[];
}

/** A column, or an expression that compiled. */
export interface Typed {
  logicalType: string;
  precision: number;
  scale: number;
  meaning?: Meaning;
}

export interface Operand {
  node: Node;
  /** Absent if it did not compile. */
  type?: Typed;
  isLiteral?: boolean;
}

/** No `types` means any, and an unknown type gets the benefit of the doubt. */
export function accepts(types: string[], type?: Typed): boolean {
  return !types.length || !type || types.includes(type.logicalType);
}

export const isNumeric = (type: string): boolean => /^(int|float|decimal)/.test(type);

export function functionsGiving({ catalog, version }: Scope, types: string[]): Fn[] {
  return [...catalog.functions.values()].filter((fn) => {
    const shared = fn.args.find((arg) => arg.sharesType) ?? fn.args[0];
    const results = fn.returns ? [fn.returns] : (shared?.logicalTypes ?? []);
    const fits = !types.length || !results.length || results.some((type) => types.includes(type));
    return fits && fn.sinceVersion <= version;
  });
}

export function takes(param: Argument, { type, isLiteral }: Omit<Operand, "node">): boolean {
  const hasForm = isLiteral ? param.kind !== "column" : !param.isLiteral;
  return hasForm && accepts(param.logicalTypes, type);
}

/** How many arguments come and go together at the end of a call. */
export const groupSize = (fn: Fn): number => (fn.args.at(-1)?.kind === "pairs" ? 2 : 1);

export const requiredCount = (fn: Fn): number => fn.args.filter((arg) => !arg.isOptional).length;

export function paramAt(fn: Fn, index: number): Argument | undefined {
  if (index < fn.args.length || !fn.args.at(-1)?.isVariadic) return fn.args[index];
  const size = groupSize(fn);
  return fn.args[fn.args.length - size + ((index - fn.args.length) % size)];
}

/** Whether a call of `count` arguments can do without the group that ends at `index`. */
export function isSpare(fn: Fn, count: number, index: number): boolean {
  const param = paramAt(fn, index);
  if (param?.isVariadic) return count > requiredCount(fn);
  return !param || (param.isOptional && index === count - 1);
}

/** The codes that the columns and the catalog declare. */
export function currenciesIn({ catalog, columns }: Scope): string[] {
  const codes = [...columns, ...catalog.canonicalFields].map(({ meaning }) => meaning?.currency);
  return [...new Set(codes)].filter((code): code is string => !!code);
}

function firstLiteral(type = "", value = ""): Node {
  if (type === "bool") return plain("true");
  return isNumeric(type) ? plain(value || "1") : text(value);
}

/** Plain text starts empty. What has a syntax of its own starts as in the function's example. */
function firstSetting(
  scope: Scope,
  fn: Fn,
  param: Argument,
  meaning?: Meaning,
): string | undefined {
  switch (param.kind) {
    case "literal":
    case "pairs":
      return "";
    case "zone":
      return meaning?.zoneIn || "UTC";
    case "currency":
      return currenciesIn(scope).find((code) => code !== meaning?.currency);
    default:
      return (
        param.choices[0] ??
        spelling(parse(fn.example).getIn([fn.name, fn.args.indexOf(param)], true))
      );
  }
}

/** Something that is likely to compile at `param`, after the arguments `earlier`. */
function firstOperand(scope: Scope, fn: Fn, param: Argument, earlier: Operand[]): Operand {
  const meaning = earlier[0]?.type?.meaning;
  if (param.isLiteral)
    return { node: firstLiteral(param.logicalTypes[0], firstSetting(scope, fn, param, meaning)) };
  if (param.kind === "source_currency") {
    const { currency = "", currencyColumn } = meaning ?? {};
    return { node: currencyColumn ? column(currencyColumn) : text(currency) };
  }

  const sharesWithLast = param.sharesType && paramAt(fn, earlier.length - 1)?.sharesType;
  const peer = sharesWithLast ? earlier.at(-1)?.type?.logicalType : undefined;
  const types = peer ? [peer] : param.logicalTypes;
  const type = types[0] ?? "";
  // Beside a column, a literal of its type is the likelier wish.
  const wantsLiteral = peer && param.kind === "value" && (type === "string" || isNumeric(type));
  const found = wantsLiteral ? undefined : scope.columns.find((each) => accepts(types, each));
  return found ? { node: column(found.name), type: found } : { node: firstLiteral(type) };
}

/** A call of `fn` with `count` arguments. Each of `given` takes the first free place that it fits. */
export function callOf(scope: Scope, fn: Fn, given: Operand[], count = requiredCount(fn)): Node {
  const spare = [...given];
  const args: Operand[] = [];
  for (let param = paramAt(fn, 0); param && args.length < count; param = paramAt(fn, args.length)) {
    const fits = spare[0] && param.kind !== "source_currency" && takes(param, spare[0]);
    const next = fits ? spare.shift() : undefined;
    args.push(next ?? firstOperand(scope, fn, param, args));
  }
  return call(
    fn.name,
    args.map(({ node }) => node),
  );
}

/** The arguments of a call, with one more group at the end. */
export function extended(scope: Scope, fn: Fn, args: Operand[]): Node[] {
  const params = Array.from({ length: groupSize(fn) }, (_, i) => paramAt(fn, args.length + i));
  const more = params.flatMap((param) => (param ? [firstOperand(scope, fn, param, args)] : []));
  return [...args, ...more].map(({ node }) => node);
}

/** A comparison on one of the columns, to be adjusted. */
export function firstCondition(scope: Scope): Node {
  const fn = functionsGiving(scope, ["bool"]).find(({ hints }) => hints?.operatorSymbol);
  return fn ? callOf(scope, fn, []) : plain("true");
}
