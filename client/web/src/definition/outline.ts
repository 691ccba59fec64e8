// Reads a definition's text as steps and expressions. Judging them is left to the daemon.
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  visit,
} from "yaml";
import { type LiteralType, plainType } from "./nodes";

const STEP_DEPTH = 4;
const MAX_DEPTH = 100; // Deeper calls are left to the YAML, so that no text can exhaust the stack.

/** JSON leaves these as they are, but the daemon's YAML reader needs them escaped. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

export const STEP_KINDS = ["compute", "filter", "rename", "drop", "declare"] as const;
export type StepKind = (typeof STEP_KINDS)[number];

export type Path = (string | number)[];

export interface Range {
  from: number;
  to: number;
}

export interface Part extends Range {
  path: Path;
  node: unknown;
}

/** A key and its value. The range covers both. */
export interface Entry extends Range {
  name: string;
  value: Part;
}

export type Call = Part & { kind: "call"; name: string; args: Expr[] };
export type Expr =
  | Call
  | (Part & { kind: "column"; name: string })
  | (Part & { kind: "literal"; type: LiteralType; value: string })
  | (Part & { kind: "other" });

export interface Step extends Part {
  index: number;
  /** Absent if the pickers cannot show it, as with an alias. */
  kind?: StepKind;
  body: Part;
  /** The columns that it makes, renames, drops or declares. */
  entries: Entry[];
  condition?: Expr;
  allowsNull: boolean;
  comment: string;
}

export interface Outline {
  /** Infinite if the text gives none, so that nothing is withheld. */
  version: number;
  resources: Entry[];
  steps: Step[];
  /** Why the pickers cannot edit this text. */
  obstacle?: string;
}

export const contains = ({ from, to }: Range, at: number): boolean => from <= at && at < to;

export const stepsPath = (resource: string): Path => ["resources", resource, "steps"];

export const spelling = (node: unknown): string => (isScalar(node) ? String(node.value) : "");

export function isEmpty(node: unknown): boolean {
  return !node || (isScalar(node) && node.type === "PLAIN" && plainType(spelling(node)) === "null");
}

/** The failsafe schema leaves every scalar as its text. */
export function parse(text: string): Document {
  return parseDocument(text, { schema: "failsafe", prettyErrors: false });
}

export function print(tree: Document): string {
  // JSON would otherwise come out as one line.
  if (isMap(tree.contents) && tree.contents.flow)
    visit(tree, {
      Collection(_, node, ancestors) {
        if (ancestors.filter(isCollection).length <= STEP_DEPTH) node.flow = false;
      },
    });
  return tree
    .toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true })
    .replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function partOf(node: unknown, path: Path = []): Part {
  const [from = 0, to = 0] = (isNode(node) && node.range) || [];
  return { path, node, from, to };
}

/** The items of a list are named by their text. */
export function entriesOf({ node, path }: Part): Entry[] {
  if (isSeq(node))
    return node.items.map((item, index) => {
      const value = partOf(item, [...path, index]);
      return { name: spelling(item), value, from: value.from, to: value.to };
    });
  return (isMap(node) ? node.items : []).map((pair) => {
    const [name, key] = [spelling(pair.key), partOf(pair.key)];
    const value = partOf(pair.value, [...path, name]);
    return { name, value, from: key.from, to: Math.max(key.to, value.to) };
  });
}

export function field(part: Part, name: string): Part | undefined {
  return isMap(part.node) ? entriesOf(part).find((entry) => entry.name === name)?.value : undefined;
}

export function exprOf(part: Part): Expr {
  const { node } = part;
  if (isScalar(node)) {
    const value = spelling(node);
    const type = node.type === "PLAIN" && !node.tag ? plainType(value) : "text";
    return { ...part, kind: "literal", type, value };
  }
  const [entry, extra] = isMap(node) ? entriesOf(part) : [];
  if (!entry || extra || part.path.length > MAX_DEPTH) return { ...part, kind: "other" };
  const { name, value } = entry;
  if (name === "col") return { ...part, kind: "column", name: spelling(value.node) };
  const args = isSeq(value.node) ? entriesOf(value).map((item) => item.value) : [value];
  return { ...part, kind: "call", name, args: args.map(exprOf) };
}

function stepOf(part: Part, index: number, opening?: string | null): Step {
  const action = STEP_KINDS.find((kind) => field(part, kind));
  const body = (action && field(part, action)) || part;
  const fits = action === "filter" || (action === "drop" ? isSeq(body.node) : isMap(body.node));
  const kind = fits ? action : undefined;
  const condition = kind === "filter" ? body : field(part, "where");
  return {
    ...part,
    index,
    kind,
    body,
    entries: kind && kind !== "filter" ? entriesOf(body) : [],
    condition: condition && exprOf(condition),
    allowsNull: /^true$/i.test(spelling(field(part, "allow_null")?.node)),
    comment: ((index ? (part.node as Node | null)?.commentBefore : opening) ?? "").trim(),
  };
}

function obstacleIn(tree: Document, path: Path): string | undefined {
  if (tree.errors[0]) return `The YAML cannot be read: ${tree.errors[0].message}.`;
  for (let depth = 0; depth <= path.length; depth++) {
    const node = tree.getIn(path.slice(0, depth), true);
    if (!isEmpty(node) && !(depth < path.length ? isMap(node) : isSeq(node)))
      return "The YAML does not have the shape of a step definition.";
  }
}

export function outlineOf(tree: Document, resource: string): Outline {
  const path = stepsPath(resource);
  const list = tree.getIn(path, true);
  return {
    version: Number(tree.get("version")) || Number.POSITIVE_INFINITY,
    resources: entriesOf(partOf(tree.get("resources", true))),
    steps: isSeq(list)
      ? list.items.map((item, i) => stepOf(partOf(item, [...path, i]), i, list.commentBefore))
      : [],
    obstacle: obstacleIn(tree, path),
  };
}

/** Every expression of a step, each call before its arguments. */
export function expressionsOf(step: Step): Expr[] {
  const flatten = (expr: Expr): Expr[] =>
    expr.kind === "call" ? [expr, ...expr.args.flatMap(flatten)] : [expr];
  const roots = step.kind === "compute" ? step.entries.map(({ value }) => exprOf(value)) : [];
  return [...roots, ...(step.condition ? [step.condition] : [])].flatMap(flatten);
}

/** The text without the steps that follow `last`. */
export function upTo(text: string, steps: Step[], last: Step): string {
  const end = (step: Step): number => text.slice(0, step.to).trimEnd().length;
  return text.slice(0, end(last)) + text.slice(end(steps.at(-1) ?? last));
}
