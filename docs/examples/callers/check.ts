import { readFileSync } from "node:fs";

type Reply = { documents: [{ issues?: { code: string; message: string }[] }] };
const url = `${process.argv[2]}/assay.v1.AssayService/Check`;
const body = JSON.stringify({ documents: [{ text: readFileSync(0, "utf8") }] });
const headers = { "Content-Type": "application/json" };
const response = await fetch(url, { method: "POST", headers, body });
if (!response.ok) throw new Error(await response.text());
const { issues = [] } = ((await response.json()) as Reply).documents[0];
for (const issue of issues) console.log(`${issue.code}: ${issue.message}`);
process.exitCode = issues.length ? 1 : 0;
