// Pan, zoom and hover for the graph slice. The kernel has done the layout; this only moves the viewBox.

const TALLEST = 640;
const SMALLEST_FIRST_SCALE = 0.7;
const ZOOM_STEP = 1.3;
const DRAG_THRESHOLD = 4;

const cameras = new WeakMap();

function aim(canvas, camera) {
  const { x, y, scale } = camera;
  const width = canvas.clientWidth / scale;
  const height = canvas.clientHeight / scale;
  cameras.set(canvas, camera);
  canvas.querySelector("svg").setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
}

// Show the whole drawing or, if `readable` and that would be too small, the part around what matters.
function fit(canvas, readable) {
  const svg = canvas.querySelector("svg");
  if (!svg || !canvas.clientWidth) return;
  const width = Number(svg.getAttribute("width"));
  const height = Number(svg.getAttribute("height"));
  const whole = Math.min(1.1, canvas.clientWidth / width, TALLEST / height);
  const scale = readable ? Math.max(whole, SMALLEST_FIRST_SCALE) : whole;
  svg.style.height = `${Math.min(TALLEST, Math.ceil(height * Math.max(whole, SMALLEST_FIRST_SCALE)))}px`;
  const subject = svg.querySelector(".m1-selected") ?? svg.querySelector(".m1-box");
  const { e: left, f: top } = subject.transform.baseVal.consolidate().matrix;
  const centre = (wanted, size, seen) => (seen >= size ? size / 2 : Math.min(Math.max(wanted, seen / 2), size - seen / 2));
  const x = centre(left, width, canvas.clientWidth / scale);
  aim(canvas, { x, y: centre(top, height, canvas.clientHeight / scale), scale, svg });
}

function zoom(canvas, factor, offsetX = 0, offsetY = 0) {
  const camera = cameras.get(canvas);
  const scale = Math.min(4, Math.max(0.1, camera.scale * factor));
  const shift = 1 / camera.scale - 1 / scale;
  aim(canvas, { ...camera, scale, x: camera.x + offsetX * shift, y: camera.y + offsetY * shift });
}

function pan(canvas, dx, dy) {
  const camera = cameras.get(canvas);
  aim(canvas, { ...camera, x: camera.x - dx / camera.scale, y: camera.y - dy / camera.scale });
}

function drag(canvas, down) {
  let last = down;
  const finished = new AbortController();
  const options = { signal: finished.signal, capture: true };
  const move = (event) => {
    if (last === down && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < DRAG_THRESHOLD) return;
    pan(canvas, event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  };
  window.addEventListener("pointermove", move, options);
  // The click that ends a drag must not select.
  window.addEventListener("click", (event) => last !== down && event.stopPropagation(), options);
  for (const end of ["pointerup", "pointercancel"]) {
    window.addEventListener(end, () => setTimeout(() => finished.abort()), options);
  }
}

function light(canvas, key) {
  for (const arrow of canvas.querySelectorAll(".m1-arrow")) {
    arrow.classList.toggle("m1-lit", arrow.dataset.source === key || arrow.dataset.target === key);
  }
}

const KEYS = {
  ArrowLeft: (canvas) => pan(canvas, 60, 0),
  ArrowRight: (canvas) => pan(canvas, -60, 0),
  ArrowUp: (canvas) => pan(canvas, 0, 60),
  ArrowDown: (canvas) => pan(canvas, 0, -60),
  "+": (canvas) => zoom(canvas, ZOOM_STEP),
  "=": (canvas) => zoom(canvas, ZOOM_STEP),
  "-": (canvas) => zoom(canvas, 1 / ZOOM_STEP),
  0: (canvas) => fit(canvas, false),
};

// Returns a function to call after the markup has changed.
export function enableCanvases(root) {
  const on = (type, handle, options) =>
    root.addEventListener(
      type,
      (event) => {
        const canvas = event.target.closest(".m1-canvas");
        if (canvas && cameras.has(canvas)) handle(canvas, event);
      },
      options,
    );
  on("pointerdown", (canvas, event) => event.button === 0 && drag(canvas, event));
  on("pointerover", (canvas, event) => light(canvas, event.target.closest(".m1-box")?.dataset.key));
  on("pointerout", (canvas) => light(canvas, undefined));
  on("keydown", (canvas, event) => {
    if (!KEYS[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    KEYS[event.key](canvas);
  });
  // A plain scroll is left to the notebook. A pinch on a trackpad arrives as Ctrl+scroll.
  on(
    "wheel",
    (canvas, event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { left, top, width, height } = canvas.getBoundingClientRect();
      const factor = Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150);
      zoom(canvas, factor, event.clientX - left - width / 2, event.clientY - top - height / 2);
    },
    { passive: false },
  );
  root.addEventListener("click", (event) => {
    const button = event.target.closest("[data-zoom]");
    const key = { in: "+", out: "-", fit: "0" }[button?.dataset.zoom];
    if (key) KEYS[key](button.closest(".m1-figure").querySelector(".m1-canvas"));
  });

  const widths = new WeakMap();
  const resized = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (!target.isConnected || widths.get(target) === target.clientWidth) continue;
      widths.set(target, target.clientWidth);
      requestAnimationFrame(() => fit(target, true));
    }
  });
  return () => {
    resized.disconnect();
    for (const canvas of root.querySelectorAll(".m1-canvas")) {
      resized.observe(canvas);
      if (cameras.get(canvas)?.svg !== canvas.querySelector("svg")) fit(canvas, true);
    }
  };
}
