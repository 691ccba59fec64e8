// Starts `assay lsp`, and starts it again when its settings or the workspace's trust change.
import { type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;
let turn: Promise<void> = Promise.resolve();

function newClient(): LanguageClient {
  const settings = workspace.getConfiguration("assay");
  const command = settings.get<string>("path", "assay");
  const args = ["lsp", ...settings.get<string[]>("arguments", [])];
  const documentSelector = ["file", "untitled"].flatMap((scheme) =>
    ["yaml", "json"].map((language) => ({ scheme, language })),
  );
  return new LanguageClient(
    "assay",
    "Assay",
    { command, args },
    { documentSelector, initializationOptions: { trusted: workspace.isTrusted } },
  );
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.dispose();
}

function restart(): void {
  turn = turn
    .then(deactivate)
    .then(() => {
      client = newClient();
      return client.start();
    })
    .catch((error: unknown) => {
      window.showErrorMessage(`Assay did not start. Is assay.path right? ${error}`);
    });
}

export function activate(context: ExtensionContext): void {
  context.subscriptions.push(
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeWorkspaceFolders(restart),
    workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("assay")) restart();
    }),
  );
  restart();
}
