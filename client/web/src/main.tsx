// Draws the page, and listens for the keys that work anywhere in it.
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/steps.css";
import "./styles/panels.css";
import { redo, undo } from "@codemirror/commands";
import { render } from "preact";
import { Header, save } from "./Header";
import { Notices } from "./Notices";
import { refresh } from "./state/api";
import { run, Workspace } from "./Workspace";

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || !(event.ctrlKey || event.metaKey)) return;
  const key = event.key.toLowerCase();
  // A search box keeps its own undo.
  const isDraft = !event
    .composedPath()
    .some((at) => at instanceof Element && at.matches("input:not(.field)"));
  if (key === "s") save();
  else if (key === "z" && isDraft) run(event.shiftKey ? redo : undo);
  else return;
  event.preventDefault();
});

// The source or the catalog may have been changed from another window.
addEventListener("focus", refresh);

render(
  <>
    <Header />
    <Notices />
    <Workspace />
  </>,
  document.body,
);
