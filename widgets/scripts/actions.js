// Turns clicks, keys and typing into messages for the kernel.
import { enableForms, fieldsAround } from "./forms.js";

const TYPING_PAUSE_MS = 200;

function messageFor(element, fields) {
  const pane = element.closest("[data-pane]")?.dataset.pane;
  const block = element.closest("[data-block]")?.dataset.block;
  return { pane, block, ...fields };
}

// The selected node's source opens next to what was clicked.
function bringDetailTo(element) {
  const pane = element.closest("[data-pane]");
  const detail = pane?.querySelector('[data-slot$=".detail"]');
  if (!detail || detail.contains(element)) return;
  const row = element.closest(".m1-row");
  if (row) row.append(detail);
  else element.closest(".m1-figure, .m1-section").after(detail);
}

function select(element, event, send) {
  const { node, line } = element.dataset;
  bringDetailTo(element);
  const add = event.shiftKey || event.ctrlKey || event.metaKey;
  send(messageFor(element, { action: "select", node_id: node, add, marked: line ? [Number(line)] : [] }));
}

// A click on a line number selects that line, and Shift extends the range.
function pickLines(root, gutter, event, send) {
  const code = gutter.closest(".m1-code");
  const clicked = Number(gutter.dataset.number);
  const anchor = event.shiftKey && code.dataset.anchor ? Number(code.dataset.anchor) : clicked;
  const lines = [Math.min(anchor, clicked), Math.max(anchor, clicked)];
  code.dataset.anchor = anchor;
  for (const other of root.querySelectorAll(".m1-gutter")) {
    const number = Number(other.dataset.number);
    other.parentElement.classList.toggle("m1-picked", code.contains(other) && number >= lines[0] && number <= lines[1]);
  }
  send(messageFor(gutter, { action: "select", node_id: `${code.dataset.path}:${lines[0]}`, lines }));
}

function act(element, send) {
  const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const fields = Object.fromEntries(Object.entries(element.dataset).map(([name, value]) => [snakeCase(name), value]));
  send(messageFor(element, { ...fields, ...fieldsAround(element) }));
}

export function enableActions(root, send) {
  const activate = (event) => {
    const element = event.target.closest(".m1-gutter, [data-action], [data-node], [data-copy]");
    if (!element || element.dataset.copy || event.detail > 1) return;
    if (element.matches(".m1-gutter")) pickLines(root, element, event, send);
    else if (element.dataset.action) act(element, send);
    else select(element, event, send);
  };
  root.addEventListener("click", activate);
  enableForms(root); // After `activate`, which reads a field before it is cleared.
  root.addEventListener("keydown", (event) => {
    if (event.key === "Escape") event.target.closest("[data-block]")?.querySelector("[data-escape]")?.click();
    if ((event.key !== "Enter" && event.key !== " ") || event.target.matches("button, input, select, summary")) return;
    event.preventDefault();
    activate(event);
  });
  root.addEventListener("dblclick", (event) => {
    const box = event.target.closest(".m1-slice .m1-box[data-node]");
    if (box) send(messageFor(box, { action: "expand", node_id: box.dataset.node }));
  });
  let pause;
  root.addEventListener("input", ({ target }) => {
    if (!target.matches(".m1-filter")) return;
    clearTimeout(pause);
    pause = setTimeout(() => send(messageFor(target, { action: "filter", text: target.value })), TYPING_PAUSE_MS);
  });
}
