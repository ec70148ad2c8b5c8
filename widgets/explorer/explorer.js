// Search, neighbours and labels for the explorer. Names reach the page only as text nodes or on the canvas.

const MOST_EDGES = 1500; // Drawn at once. More hide the nodes, and make each frame slow.
const MOST_ROWS = 100;
const MOST_LABELS = 120;

const [graph, panel, search] = ["#graph", "#panel", "input"].map((selector) => document.querySelector(selector));
const byId = new Map(NODES.map((node) => [node.id, { ...node, uses: [], users: [] }]));
EDGES.forEach((edge, id) => {
  edge.id = id;
  byId.get(edge.from).uses.push(edge);
  byId.get(edge.to).users.push(edge);
});
const ranked = [...byId.values()].sort((a, b) => b.size - a.size || b.users.length - a.users.length || a.id - b.id);
const packages = new Map();
for (const node of NODES) packages.set(node.package, []);
for (const node of ranked) packages.get(node.package).push(node);

const drawnEdges = new vis.DataSet();
const drawnNodes = NODES.map(({ id, x, y, size, color, shape }) => ({ id, x, y, size, color, shape }));
const network = new vis.Network(graph, { nodes: drawnNodes, edges: drawnEdges }, OPTIONS);
let stressed = []; // The chosen node's edges.
let lit = null; // The nodes that stand out, most important first.

function element(tag, text, ...children) {
  const made = document.createElement(tag);
  made.append(text, ...children);
  return made;
}

function breakable(path) {
  return path.split(/(?<=\/)/).flatMap((part) => [part, document.createElement("wbr")]);
}

function row(colour, name, detail, action) {
  const dot = element("i", "");
  dot.style.background = colour;
  const button = element("button", dot, element("span", name), element("small", ...breakable(detail)));
  button.addEventListener("click", action);
  return button;
}

function listing(title, nodes) {
  const rows = nodes.slice(0, MOST_ROWS).map((node) => row(node.color, node.label, node.place, () => open(node)));
  const rest = nodes.length > MOST_ROWS ? [element("p", `and ${nodes.length - MOST_ROWS} more`)] : [];
  return [element("h2", `${title} (${nodes.length.toLocaleString("en")})`), ...rows, ...rest];
}

function show(nodes, edges, content, opacity = 1) {
  lit = nodes;
  stressed = opacity === 1 ? edges.filter((edge) => !edge.dashes).slice(0, MOST_EDGES) : [];
  drawnEdges.clear();
  drawnEdges.add(edges.slice(0, MOST_EDGES).map((edge) => ({ ...edge, color: { inherit: "from", opacity } })));
  const cut = edges.length > MOST_EDGES ? [element("p", `${MOST_EDGES} of ${edges.length} edges are drawn.`)] : [];
  panel.replaceChildren(...cut, ...content);
  panel.scrollTop = 0;
  network.redraw();
}

function frame(nodes) {
  network.fit({ nodes: nodes.map((node) => node.id), maxZoomLevel: 1.5 });
  network.moveTo({ scale: network.getScale() * 0.85 });
}

function overview() {
  const rows = [...packages].map(([name, nodes]) =>
    row(nodes[0].color, name, `${nodes.length} ${nodes.length === 1 ? "node" : "nodes"}`, () => openPackage(name)),
  );
  const fits = EDGES.length <= MOST_EDGES;
  const hint = `Click a node for its ${fits ? "neighbours" : "edges"}. Arrows point to what is used. Escape goes back.`;
  network.unselectAll();
  show(null, fits ? EDGES : [], [element("p", hint), element("h2", "Packages"), ...rows], 0.25);
}

function openPackage(name) {
  const nodes = packages.get(name);
  const inner = nodes.flatMap((node) => node.users).filter((edge) => byId.get(edge.from).package === name);
  show(nodes, inner, listing(name, nodes), 0.4);
  frame(nodes);
}

function open(node, moves = true) {
  const ends = (edges, end) => edges.map((edge) => byId.get(edge[end])).sort((a, b) => b.users.length - a.users.length);
  const [used, users] = [ends(node.uses, "to"), ends(node.users, "from")];
  const about = [element("h2", node.label), element("p", `${node.kind} in `, ...breakable(node.place))];
  about.push(element("p", "Only neighbours on this page are listed."));
  const edges = [...new Set([...node.uses, ...node.users])];
  show([node, ...used, ...users], edges, [...about, ...listing("Uses", used), ...listing("Used by", users)]);
  network.selectNodes([node.id], false);
  if (moves) frame(lit);
}

function matches() {
  const wanted = search.value.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  const found = ranked.filter((node) => words.every((word) => `${node.label} ${node.place}`.toLowerCase().includes(word)));
  const closeness = ({ label }) => label.toLowerCase().includes(wanted) + (label.toLowerCase() === wanted);
  return found.sort((a, b) => closeness(b) - closeness(a));
}

// The rest is dimmed by one veil, which costs less than restyling each node. Labels keep their size and never overlap.
function annotate(context) {
  const { color: ink, backgroundColor: paper } = getComputedStyle(graph);
  const scale = network.getScale();
  const from = network.DOMtoCanvas({ x: 0, y: 0 });
  const to = network.DOMtoCanvas({ x: graph.clientWidth, y: graph.clientHeight });
  const isSeen = ({ x, y }) => x > from.x && x < to.x && y > from.y && y < to.y;
  if (lit) {
    context.globalAlpha = 0.55;
    context.fillStyle = paper;
    context.fillRect(from.x, from.y, to.x - from.x, to.y - from.y);
    context.globalAlpha = 1;
    context.lineWidth = 0.8 / scale;
    for (const [user, used] of stressed.map((edge) => [byId.get(edge.from), byId.get(edge.to)])) {
      context.strokeStyle = user.color;
      context.stroke(new Path2D(`M${user.x} ${user.y}L${used.x} ${used.y}`));
    }
    for (const node of lit.filter(isSeen)) {
      context.beginPath();
      context.arc(node.x, node.y, Math.max(node.size, 3 / scale), 0, 2 * Math.PI);
      context.fillStyle = node.color;
      context.fill();
    }
  }
  const taken = [];
  Object.assign(context, { textAlign: "center", lineJoin: "round", lineWidth: 4 / scale, strokeStyle: paper, fillStyle: ink });
  const write = (text, x, y, isBold) => {
    context.font = `${isBold ? 700 : 400} ${(isBold ? 13 : 11) / scale}px system-ui, sans-serif`;
    const half = context.measureText(text).width / 2 + 6 / scale;
    if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 17 / scale)) return;
    taken.push({ x, y, half });
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  };
  for (const [name, nodes] of lit ? [] : packages) {
    write(name.replace(/^([^/]+\/[^/]+)\/.+\/(?=[^/]+$)/, "$1/…/"), nodes[0].x, Math.min(...nodes.map((node) => node.y)) - 8 - 6 / scale, true);
  }
  const selected = network.getSelectedNodes()[0];
  const room = lit ? MOST_LABELS : Math.min(MOST_LABELS, MOST_LABELS * scale);
  for (const node of (lit ?? ranked).filter(isSeen).slice(0, 2 * room)) {
    write(node.label.slice(0, 60), node.x, node.y + node.size + 11 / scale, node.id === selected);
  }
}

network.on("afterDrawing", annotate);
network.on("click", ({ nodes }) => (nodes.length ? open(byId.get(nodes[0]), false) : overview()));
search.addEventListener("input", () => {
  const found = matches();
  network.unselectAll();
  if (search.value.trim()) show(found, [], listing("Matches", found));
  else overview();
  frame(found.length ? found : ranked);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target === search && matches().length) open(matches()[0]);
  if (event.key !== "Escape") return;
  search.value = "";
  overview();
  frame(ranked);
});
overview();
network.once("afterDrawing", () => setTimeout(() => frame(ranked)));
