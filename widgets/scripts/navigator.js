// The navigator's keys. Its frame holds the focus, and the cursor is kept here, so a repaint loses neither.

const PEEK_PAUSE_MS = 180; // Running down the list peeks only where it stops.
const CURSOR_KEYS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, End: Infinity };
const FOLLOW_KEYS = ["Enter", "ArrowRight", "l"];

const routesOf = (nav) => [...nav.querySelectorAll(".m1-route")];
const cursorOf = (nav) => nav.querySelector('.m1-route[aria-selected="true"]');

function putCursor(nav, routeId) {
  nav.dataset.cursor = routeId;
  for (const row of routesOf(nav)) row.setAttribute("aria-selected", row.dataset.route === routeId);
  const row = cursorOf(nav);
  if (!row) return;
  // Only the list scrolls: `scrollIntoView` would move the notebook too.
  const list = row.parentElement;
  const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, lowest));
}

function switchWalk(nav, step) {
  const tabs = [...nav.querySelectorAll('[data-action="watch"]')];
  const shown = tabs.findIndex((tab) => tab.ariaPressed === "true");
  tabs.at((shown + step) % tabs.length)?.click();
}

// Returns a function to call after each repaint.
export function enableNavigators(root, send) {
  let pause;
  const scrolled = new WeakSet();
  const tell = (nav, fields) => {
    clearTimeout(pause);
    send({ pane: nav.closest("[data-pane]").dataset.pane, ...fields });
  };

  const moveCursor = (nav, step) => {
    const rows = routesOf(nav);
    const route = rows[Math.min(rows.indexOf(cursorOf(nav)) + step, rows.length - 1)]?.dataset.route ?? "";
    if (route === nav.dataset.cursor) return;
    putCursor(nav, route);
    clearTimeout(pause);
    pause = setTimeout(() => tell(nav, route ? { action: "peek", route } : { action: "here" }), PEEK_PAUSE_MS);
  };

  // Returns whether the key is one of ours.
  const press = (nav, key) => {
    const row = cursorOf(nav) ?? nav.querySelector(".m1-route:not(.m1-visited)");
    const button = [...nav.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key.split(" ").includes(key));
    const clear = nav.querySelector('[data-action="clear"]') ?? nav.querySelector('[data-action="here"]');
    if (key in CURSOR_KEYS) moveCursor(nav, CURSOR_KEYS[key]);
    else if (FOLLOW_KEYS.includes(key)) row?.querySelector('[data-action="follow"]')?.click();
    else if (key === "a") row && tell(nav, { action: "affinity", route: row.dataset.route });
    else if (key === "w" || key === "W") switchWalk(nav, key === "w" ? 1 : -1);
    else if (key === "Escape" && clear) clear.click();
    else if (button) button.click();
    else return false;
    return true;
  };

  const onKey = (event) => {
    const nav = event.target.closest(".m1-nav");
    if (!nav || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" && (event.shiftKey || event.target !== nav)) return;
    if (!press(nav, event.key)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  root.addEventListener("keydown", onKey, { capture: true });

  root.addEventListener("click", ({ target }) => {
    const nav = target.closest(".m1-nav");
    const { action, route } = target.closest("[data-action]")?.dataset ?? {};
    if (!nav || !action) return;
    clearTimeout(pause);
    if (action === "peek" || action === "here") putCursor(nav, route ?? "");
    // The button may be gone after the repaint.
    nav.focus({ preventScroll: true });
  });
  root.addEventListener("dblclick", ({ target }) => {
    if (!target.closest("button")) target.closest(".m1-route")?.querySelector('[data-action="follow"]')?.click();
  });

  return () => {
    for (const nav of root.querySelectorAll(".m1-nav")) {
      const { at = "", peeked = "" } = nav.querySelector(".m1-nav-routes")?.dataset ?? {};
      putCursor(nav, at === nav.dataset.at ? nav.dataset.cursor : peeked);
      nav.dataset.at = at;
      const code = nav.querySelector(".m1-nav-code");
      const marked = code?.querySelector(".m1-marked");
      if (marked && !scrolled.has(code)) code.scrollTop = marked.offsetTop - code.clientHeight / 2;
      if (code) scrolled.add(code);
    }
  };
}
