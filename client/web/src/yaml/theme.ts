// The code editor's look, in the page's colours.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const button = {
  font: "inherit",
  color: "var(--text)",
  background: "var(--surface)",
  border: "1px solid var(--edge)",
  borderRadius: "var(--radius)",
};

export const theme: Extension = [
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: "var(--accent)" },
      { tag: tags.string, color: "var(--constant)" },
      { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
      { tag: [tags.punctuation, tags.meta], color: "var(--muted)" },
    ]),
  ),
  EditorView.theme({
    "&": { height: "100%" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { font: "var(--code)", lineHeight: "1.7" },
    ".cm-content": { caretColor: "var(--text)", padding: "8px 0" },
    ".cm-gutters": { background: "var(--surface)", color: "var(--muted)", border: "none" },
    ".cm-activeLine": { background: "none" },
    "&.cm-focused .cm-activeLine": { background: "var(--wash)" },
    "&.cm-focused .cm-matchingBracket": { background: "var(--accent-wash)" },
    // A wrapped line hangs in, so that it is not taken for an outer key.
    ".cm-line": { display: "flow-root", padding: "0 12px 0 13ch", textIndent: "-12ch" },
    ".cm-line[data-type]::after": {
      content: "attr(data-type)",
      float: "right",
      textIndent: "0",
      lineHeight: "2",
      marginLeft: "1.5em",
      color: "var(--muted)",
      fontSize: "0.85em",
    },
    ".cm-lint-marker": { width: "0.8em", height: "0.8em", margin: "0.3em 0.2em" },
    ".cm-tooltip, .cm-panels": {
      background: "var(--surface)",
      color: "var(--text)",
      borderColor: "var(--line)",
    },
    ".cm-tooltip": { borderRadius: "var(--radius)", boxShadow: "var(--shadow)" },
    ".cm-tooltip .type": { display: "block", padding: "4px 8px", font: "var(--code)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { font: "var(--code)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "2px 8px" },
    ".cm-tooltip-autocomplete ul li[aria-selected]": {
      background: "var(--accent-wash)",
      color: "var(--text)",
    },
    ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal", marginLeft: "1.5em" },
    ".cm-diagnostic": { maxWidth: "32rem", padding: "8px", borderColor: "var(--error)" },
    ".cm-diagnosticAction": { ...button, display: "block", margin: "6px 0", padding: "3px 8px" },
    ".cm-button, .cm-textfield": button,
  }),
];
