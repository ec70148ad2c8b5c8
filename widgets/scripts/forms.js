// Forms and copying. A form is a [data-form] element; its named fields travel with a click on any action in it.

export function fieldsAround(element) {
  const fields = element.closest("[data-form]")?.querySelectorAll("[name]") ?? [];
  return Object.fromEntries([...fields].map((field) => [field.name, field.value]));
}

// Note what is typed in a slot, and return a function that puts it back after a repaint.
export function typingIn(slot) {
  const keyOf = (field) => `${field.closest("[data-form]").dataset.form} ${field.name}`;
  const fields = () => [...slot.querySelectorAll("[data-form] [name]")];
  const typed = new Map(fields().map((field) => [keyOf(field), [field.value, field === document.activeElement]]));
  return () => {
    for (const field of fields().filter((field) => typed.has(keyOf(field)))) {
      const [value, hadFocus] = typed.get(keyOf(field));
      field.value = value;
      if (field.selectedIndex === -1) field.selectedIndex = 0;
      if (hadFocus) field.focus({ preventScroll: true });
    }
  };
}

async function copy(button) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(button.dataset.copy);
  } else {
    // Browsers offer the clipboard only over HTTPS and on loopback.
    const area = Object.assign(document.createElement("textarea"), { value: button.dataset.copy });
    button.after(area);
    area.select();
    document.execCommand("copy");
    area.remove();
  }
  button.classList.add("m1-copied");
  setTimeout(() => button.classList.remove("m1-copied"), 1200);
}

export function enableForms(root) {
  root.addEventListener("click", ({ target }) => {
    if (target.dataset.copy) copy(target);
    if ("clears" in target.dataset) target.closest("[data-form]").querySelector("input").value = "";
  });
  root.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("[data-form] input")) return;
    event.target.closest("[data-form]").querySelector("[data-submits]")?.click();
  });
}
