// Changes to a definition's tree. A comment goes only when the step or entry that it is on goes.
import { type Document, isCollection, isMap, isNode, isSeq, type Node, Pair, visit } from "yaml";
import { list, map, plain, text } from "./nodes";
import { isEmpty, type Path, parse, print, spelling, stepsPath } from "./outline";

export type Edit = (tree: Document) => void;

function nodesIn(root: Node): Node[] {
  const nodes: Node[] = [];
  visit(root, { Node: (_, node) => void nodes.push(node) });
  return nodes;
}

const joined = (...comments: (string | null | undefined)[]): string | undefined =>
  comments.filter(Boolean).join("\n") || undefined;

/** Between brackets, such a node would sprawl over many lines. */
function wantsBlock(node: Node): boolean {
  return !!(node.comment || node.commentBefore) || (isCollection(node) && !node.flow);
}

/** `make` may reuse the old node, or parts of it. The comments of the rest move to the new one. */
export function replace(path: Path, make: (old: Node) => Node): Edit {
  return (tree) => {
    const found = tree.getIn(path, true);
    const old = isNode(found) ? found : plain("");
    const { comment, commentBefore, spaceBefore, anchor } = old;
    old.comment = old.commentBefore = old.spaceBefore = old.anchor = undefined;
    const before = nodesIn(old);
    const next = make(old);
    const kept = new Set(nodesIn(next));
    for (const node of kept)
      if (isCollection(node) && nodesIn(node).slice(1).some(wantsBlock)) node.flow = false;
    const strays = before.flatMap((n) => (kept.has(n) ? [] : [n.commentBefore, n.comment]));
    const notes = joined(...strays, next.comment, comment);
    // Below a block, a comment would seem to belong to whatever comes next.
    const isBlock = isCollection(next) && !next.flow;
    next.commentBefore = joined(commentBefore, next.commentBefore, isBlock ? notes : undefined);
    next.comment = isBlock ? undefined : notes;
    tree.setIn(path, Object.assign(next, { spaceBefore, anchor: anchor ?? next.anchor }));
  };
}

export const set = (path: Path, node: Node): Edit => replace(path, () => node);

export function remove(path: Path): Edit {
  return (tree) => void tree.deleteIn(path);
}

/** Adds to the map at `path`, or without a key to the list there. */
export function append(path: Path, node: Node, key?: string): Edit {
  return (tree) => tree.addIn(path, key === undefined ? node : new Pair(text(key), node));
}

export function renameKey(path: Path, name: string): Edit {
  return (tree) => {
    const parent = tree.getIn(path.slice(0, -1));
    const pair = isMap(parent) && parent.items.find(({ key }) => spelling(key) === path.at(-1));
    const { value, type } = text(name);
    if (pair && isNode(pair.key)) Object.assign(pair.key, { value, type });
  };
}

/** Changes a resource's list of steps, making whatever leads to it first. */
export function editSteps(
  version: number,
  resource: string,
  change: (steps: Node[]) => void,
): Edit {
  return (tree) => {
    if (isEmpty(tree.contents)) tree.contents = map([["version", plain(`${version}`)]], false);
    const path = stepsPath(resource);
    path.forEach((key, depth) => {
      const [parent, here] = [path.slice(0, depth), path.slice(0, depth + 1)];
      if (!tree.hasIn(here)) append(parent, plain(""), `${key}`)(tree);
      if (!isCollection(tree.getIn(here)))
        set(here, here.length < path.length ? map([], false) : list([], false))(tree);
    });
    const steps = tree.getIn(path);
    if (!isSeq<Node>(steps)) return;

    // The parser gives the first step's comment to the list, but it should move with the step.
    if (steps.items[0]) {
      steps.items[0].commentBefore = joined(steps.commentBefore, steps.items[0].commentBefore);
      steps.commentBefore = undefined;
    } else {
      steps.flow = false;
    }
    change(steps.items);

    const resources = tree.get("resources");
    const hasOthers = isMap(resources) && resources.items.length > 1;
    if (!steps.items.length) (hasOthers ? remove(path.slice(0, -1)) : set(path, plain("")))(tree);
  };
}

function definition(version: number, resource: string, steps: Node[]): string {
  const tree = parse("");
  editSteps(version, resource, (all) => all.push(...steps))(tree);
  return print(tree);
}

export const starter = (version: number, resource: string): string =>
  definition(version, resource, []);

/** Gives the source as it is. A definition must have a step. */
export const identity = (resource: string): string =>
  definition(2, resource, [map([["filter", plain("true")]])]);
