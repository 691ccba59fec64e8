// New YAML nodes. A scalar is held as it is spelt, so a number keeps every digit.
import { type Node, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";

const NUMBER = /^([-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?|0x[\da-f]+|0o[0-7]+)$/i;
const BOOL = /^(true|True|TRUE|false|False|FALSE)$/;
const NULL = /^(null|Null|NULL|~|)$/;
const WORDS = /^[\p{L}_]([\p{L}\p{N}_ /.-]*[\p{L}\p{N}_])?$/u;

export type LiteralType = "text" | "number" | "bool" | "null";

/** What YAML 1.2 takes this for when it has no quotes. */
export function plainType(spelling: string): LiteralType {
  if (NUMBER.test(spelling)) return "number";
  if (BOOL.test(spelling)) return "bool";
  return NULL.test(spelling) ? "null" : "text";
}

/** A number, a boolean or, if empty, nothing. */
export function plain(spelling: string): Scalar {
  return Object.assign(new Scalar(spelling), { type: Scalar.PLAIN });
}

/** Quoted unless it can only be read as text. */
export function text(value: string): Scalar {
  const isSafe = WORDS.test(value) && plainType(value) === "text";
  return Object.assign(new Scalar(value), { type: isSafe ? Scalar.PLAIN : Scalar.QUOTE_DOUBLE });
}

export function list(items: Node[], flow = true): YAMLSeq {
  return Object.assign(new YAMLSeq(), { items, flow });
}

export function map(entries: [string, Node][], flow = true): YAMLMap {
  const items = entries.map(([key, value]) => new Pair(text(key), value));
  return Object.assign(new YAMLMap(), { items, flow });
}

export function column(name: string): Node {
  return map([["col", text(name)]]);
}

export function call(name: string, args: Node[]): Node {
  return map([[name, args.length === 1 && args[0] ? args[0] : list(args)]]);
}
