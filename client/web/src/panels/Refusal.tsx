// Why there is no result. The issue may be one that only a row, or only one dialect, brings out.
import type { VNode } from "preact";
import type { Issue } from "#generated/assay/v1/assay_pb";
import { Empty } from "../widgets/Panel";

export function Refusal({ title, issues = [] }: { title: string; issues?: Issue[] }): VNode {
  const [first] = issues;
  return (
    <Empty title={title}>
      <p>
        Line {first?.span?.start?.line}: {first?.message}
        {issues.length > 1 && ` (and ${issues.length - 1} more)`}
      </p>
      <p>
        {first?.detail} {first?.fix}
      </p>
    </Empty>
  );
}
