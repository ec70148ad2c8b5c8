// The widget: it puts the kernel's HTML into slots, and leaves alone the slots that did not change.
import { enableActions } from "./actions.js";
import { enableCanvases } from "./canvas.js";
import { typingIn } from "./forms.js";
import { enableNavigators } from "./navigator.js";

function fill(root, slots, filled) {
  for (const [name, html] of slots) {
    const slot = root.querySelector(`[data-slot="${name}"]`);
    if (!slot || filled.get(slot) === html) continue;
    // The detail may have been moved into this slot, and must survive it.
    const guest = slot.querySelector(`.m1-row > [data-slot$=".detail"]`);
    if (guest && !html.includes("data-pane=")) slot.after(guest);
    const hadFocus = slot.contains(document.activeElement);
    const restoreTyping = typingIn(slot);
    slot.innerHTML = html;
    if (hadFocus) (slot.querySelector("[data-refocus]") ?? slot.closest(".m1-nav"))?.focus({ preventScroll: true });
    restoreTyping();
    filled.set(slot, html);
    const source = name.endsWith(".detail") && slot.querySelector(".m1-section");
    const marked = source && source.querySelector(".m1-marked");
    if (marked) source.scrollTop = marked.offsetTop - source.clientHeight / 2;
  }
}

function render({ model, el }) {
  // In JupyterLab, card.css hides the twin by its position, which spares a copy of it in another notebook.
  el.innerHTML = `<style>.${model.get("twin")}:not(.jp-OutputArea-child *) { display: none; }</style>
    <div class="m1 m1-live" data-lm-suppress-shortcuts><div data-slot="root"></div></div>`;
  const root = el.lastElementChild;
  const filled = new WeakMap();
  const send = (message) => {
    root.classList.add("m1-waiting");
    model.send(message);
  };
  const refreshCanvases = enableCanvases(root);
  const refreshNavigators = enableNavigators(root, send);

  const update = () => {
    const { slots, selected } = model.get("view");
    fill(root, slots, filled);
    for (const element of root.querySelectorAll("[data-node]")) {
      element.classList.toggle("m1-selected", selected.includes(element.dataset.node));
    }
    refreshCanvases();
    refreshNavigators();
  };
  enableActions(root, send);
  model.on("change:view", update);
  model.on("msg:custom", () => root.classList.remove("m1-waiting"));
  update();

  if (!root.querySelector(".m1-console")) return undefined;
  const leave = () => model.send({ action: "detach" });
  model.send({ action: "attach" });
  window.addEventListener("pagehide", leave);
  return () => {
    window.removeEventListener("pagehide", leave);
    leave();
  };
}

export default { render };
