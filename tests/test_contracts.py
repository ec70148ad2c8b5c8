"""What ties repositories together without an import."""

import pytest
from repos import write

# Each serves GET /api/orders/ID by `show`, and POST /api/orders by `create`.
SERVERS = {
    "flask": {
        "api/__init__.py": "",
        "api/app.py": """
            from flask import Flask
            from . import orders
            app = Flask(__name__)
            app.register_blueprint(orders.bp, url_prefix="/api/orders")
            """,
        "api/orders.py": """
            from flask import Blueprint
            bp = Blueprint("orders", __name__, url_prefix="/unused")
            @bp.route("/<int:id>")
            def show(id): pass
            @bp.route("", methods=["POST"])
            def create(): pass
            """,
    },
    "fastapi": {
        "main.py": """
            from fastapi import FastAPI
            from orders import router as orders_router
            app = FastAPI()
            app.include_router(orders_router, prefix="/api")
            """,
        "orders.py": """
            from fastapi import APIRouter
            router = APIRouter(prefix="/orders")
            @router.get("/{id}")
            async def show(id): pass
            @router.post("/")
            async def create(): pass
            """,
    },
    "django": {
        "site/urls.py": "from django.urls import include, path\nurlpatterns = [path('api/', include('orders.urls'))]",
        "orders/__init__.py": "",
        "orders/views.py": "def show(request, id): pass\ndef create(request): pass\n",
        "orders/urls.py": """
            from django.urls import path, re_path
            from . import views
            urlpatterns = [
                re_path(r"^orders/(?P<id>[^/]+)/$", views.show, name="show"),
                path("orders/", views.create),
            ]
            """,
    },
    "express": {
        "app.js": "const orders = require('./orders')\nconst app = express()\napp.use('/api/orders', orders)\n",
        "orders.js": """
            const router = express.Router()
            function show() {}
            function create() {}
            router.get('/:id', show)
            router.post('/', guard, create)
            module.exports = router
            """,
    },
    "nest": {
        "orders.ts": """
            @Controller('api/orders')
            export class Orders {
              @Get(':id')
              show(@Param('id') id: string) {}
              @Post()
              create() {}
            }
            """
    },
    "gin": {
        "main.go": """
            package main
            func show() {}
            func create() {}
            func main() {
                r := gin.Default()
                v := r.Group("/api")
                v.GET("/orders/:id", show)
                v.POST("/orders", create)
            }
            """
    },
    "net/http": {
        "main.go": """
            package main
            func show() {}
            func create() {}
            func main() {
                http.HandleFunc("GET /api/orders/{id}", show)
                http.HandleFunc("POST /api/orders", create)
            }
            """
    },
    "spring": {
        "Orders.java": """
            @RestController
            @RequestMapping("/api/orders")
            class Orders {
                @GetMapping("/{id}")
                Order show(@PathVariable("id") long id) { return null; }
                @RequestMapping(method = RequestMethod.POST)
                Order create() { return null; }
            }
            """
    },
    "asp.net": {
        "Orders.cs": """
            [Route("api/[controller]")]
            class OrdersController {
                [HttpGet("{id}")]
                public Order show(int id) { return null; }
                [HttpPost]
                public Order create() { return null; }
            }
            """
    },
    "axum": {
        "src/main.rs": """
            fn show() {}
            fn create() {}
            fn main() {
                let app = Router::new()
                    .route("/api/orders/{id}", get(show))
                    .route("/api/orders", post(create));
            }
            """
    },
    "actix": {
        "src/main.rs": '#[get("/api/orders/{id}")]\nasync fn show() {}\n#[post("/api/orders")]\nasync fn create() {}\n'
    },
}
# Each asks for an order in `load`, and makes one in `save`.
CLIENTS = {
    "requests": {
        "a.py": """
            import os, requests
            BASE = os.environ["API"] + "/api"
            def load(id):
                url = f"{BASE}/orders/{id}?full=1"
                return requests.get(url)
            def save():
                url = "http://localhost:8000/api/orders"
                return requests.request("POST", url)
            """
    },
    "httpx": {
        "a.py": """
            class Shop:
                def __init__(self): self.remote = httpx.Client(base_url="http://orders:80/api/")
                def load(self, id): return self.remote.get("orders/{}".format(id))
                def save(self): return self.remote.post("/orders")
            """
    },
    "fetch": {
        "a.ts": """
            export async function load(id: string) { return await fetch(`/api/orders/${id}`) }
            export async function save() { return fetch('/api/orders', { method: 'POST' }) }
            """
    },
    "axios": {
        "a.js": """
            const shop = axios.create({ baseURL: '/api' })
            function load(id) { return shop.get('/orders/' + id) }
            function save(order) { return shop.post('/orders', order) }
            """
    },
    "go": {
        "a.go": """
            package a
            func load(base string, id int) { http.Get(fmt.Sprintf("%s/api/orders/%d", base, id)) }
            func save(base string) { http.NewRequest(http.MethodPost, base+"/api/orders", nil) }
            """
    },
    "rest template": {
        "A.java": """
            class A {
                void load(long id) { restTemplate.getForObject(base + "/api/orders/" + id, Order.class); }
                void save() { webClient.post().uri("/api/orders").retrieve(); }
            }
            """
    },
    "feign": {
        "A.java": """
            @FeignClient(name = "orders")
            interface A {
                @GetMapping("/api/orders/{id}") Order load(long id);
                @PostMapping(value = "/api/orders") Order save();
            }
            """
    },
    "reqwest": {
        "src/a.rs": """
            fn load(id: u8) { client.get(&format!("{}/api/orders/{}", base, id)); }
            fn save() { client.post("http://127.0.0.1/api/orders"); }
            """
    },
}


@pytest.fixture
def federated(open_lab, tmp_path):
    def both(own, **siblings):
        lab = open_lab(own)
        lab.repos = [{"name": name, "path": str(write(tmp_path / name, files))} for name, files in siblings.items()]
        lab.federate(lab.repos)
        return lab

    return both


def links(lab, kind="api_contract"):
    found = lab.edges().query("relation == @kind")
    ends = zip(found.source, found.target, strict=True)
    return {" > ".join(end.rpartition("::")[2].rpartition(".")[2] for end in pair) for pair in ends}


@pytest.mark.parametrize(
    ("client", "server"), [*(("fetch", name) for name in SERVERS), *((name, "fastapi") for name in CLIENTS)]
)
def test_a_request_is_tied_to_the_handler_of_its_route(federated, client, server):
    assert links(federated(CLIENTS[client], api=SERVERS[server])) == {"load > show", "save > create"}


def test_impact_why_and_the_map_cross_a_contract_and_follow_edits(federated, tmp_path):
    lab = federated({"web/a.ts": CLIENTS["fetch"]["a.ts"]}, api=SERVERS["fastapi"])
    [user] = lab.impact("show", direction="reverse")
    assert (user.label, user.relation, user.certainty) == ("load", "api_contract", "inferred")
    assert "fetch(`/api/orders/${id}`)" in str(lab.why("load", "show"))
    assert [layer.name for layer in lab.layers()] == ["entry points", "foundation"]
    assert "api_contract GET /api/orders/{id}: web/a.ts:1 -> api/orders.py:3" in str(lab.federate(lab.repos))
    assert lab.rename("show", "detail").preview_id
    write(tmp_path / "api", {"main.py": SERVERS["fastapi"]["main.py"].replace('"/api"', '"/v2"')})
    assert links(lab) == set()


def test_what_only_looks_like_a_request_makes_no_edge(federated):
    server = """
        @app.get("/orders/{id}")
        def show(id): pass
        @app.get("/orders/latest")
        def latest(): pass
        @app.get("/health")
        def health(): pass
        @app.get("/status")
        def status(): pass
        @app.get("/{page}")
        def page(page): pass
        """
    client = """
        @app.get("/health")
        def own(): pass
        def specific(): requests.get("/orders/latest")
        def variable(id): requests.get(f"/orders/{id}")
        def public(): requests.get("https://shop.example.com/orders/1")
        def other_method(): requests.delete("/orders/1")
        def a_dict(): cache.get("/orders/1")
        def served_here(): requests.get("/health")
        def served_twice(): requests.get("/status")
        def no_literal(): requests.get("/about")
        def in_tests_only(): requests.get("/fake/thing")
        # requests.get("/orders/1")
        """
    other = {"b.py": '@app.get("/status")\ndef state(): pass', "tests/test_b.py": '@app.get("/fake/thing")\ndef f(): 1'}
    lab = federated({"a.py": client}, api={"s.py": server}, other=other)
    assert links(lab) == {"specific > latest", "variable > show"}


def test_a_tool_call_is_tied_to_its_declaration(federated):
    server = (
        "from mcp.server import MCPServer\n@server.tool()\ndef add(): pass\n@server.tool(name='sum')\ndef total(): 1"
    )
    client = "function one() { client.callTool({ name: 'add' }) }\nfunction no() { client.callTool({ name: 'total' }) }"
    lab = federated({"a.js": client, "b.py": "def two(): session.call_tool('sum', {})"}, tools={"s.py": server})
    assert links(lab, "mcp_contract") == {"one > add", "two > total"}


def test_a_compose_file_ties_a_service_to_its_repository_and_its_settings(federated):
    compose = (
        "services:\n  api:\n    build: { context: ../api }\n    environment:\n      - DB_URL=x\n      - UNUSED=1\n"
    )
    reading = "import os\ndef connect(): return os.environ['DB_URL']\ndef other(): return os.getenv('HOME')\n"
    lab = federated({"compose.yaml": compose}, api={"Dockerfile": "FROM x", "db.py": reading}, far={"a.py": reading})
    found = [(e.edge_type, e.subject, e.source_evidence.line, e.target_evidence.line) for e in lab.federate(lab.repos)]
    assert sorted(found) == [("deployment_dep", "api", 3, 1), ("shared_config", "DB_URL", 2, 5)]
