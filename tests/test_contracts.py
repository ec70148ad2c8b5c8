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
                def __init__(self): self.remote = httpx.Client(base_url="http://api:80/api/")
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


# A route for each method, named after it, so that a link shows which method was read.
THINGS = "".join(f'@app.{m}("/api/things/{{id}}")\ndef {m}(id): pass\n' for m in ("get", "post", "put", "delete"))


def test_a_method_is_read_or_else_no_link_is_made(federated):
    script = """
        const PUT = { method: 'PUT' }, URL = '/api/things/1'
        function plain() { fetch(URL, { headers }) }
        function held() { const options = { method: 'POST' }; fetch(URL, options) }
        function shorthand() { const method = 'DELETE'; fetch(URL, { method }) }
        function spread() { fetch(URL, { ...PUT, body }) }
        function last(rest) { fetch(URL, { ...rest, method: 'POST' }) }
        function configured() { const config = { method: 'put', url: URL }; axios(config) }
        function body() { axios.post(URL, { url: '/a/b', method: 'put' }) }
        function given(options) { fetch(URL, options) }
        function named(method) { fetch(URL, { method }) }
        function built() { fetch(URL, { ...putJson(body) }) }
        function overridden(rest) { fetch(URL, { method: 'GET', ...rest }) }
        function chosen(x) { fetch(URL, { method: x ? 'PUT' : 'POST' }) }
        function changed(x) { const options = { method: 'GET' }; if (x) options.method = 'PUT'; fetch(URL, options) }
        function passed(config) { axios(URL, config) }
        """
    python = """
        def keywords(**rest): session.request(method="PUT", url="/api/things/1", **rest)
        def either(x): session.request("PUT" if x else "POST", "/api/things/1")
        def unknown(method): session.request(method, url="/api/things/1")
        """
    assert links(federated({"a.js": script, "b.py": python}, api={"s.py": THINGS})) == {
        *("plain > get", "held > post", "shorthand > delete", "spread > put", "last > post"),
        *("configured > put", "body > post", "keywords > put"),
    }


def test_a_host_must_fit_and_a_commonplace_path_proves_nothing(federated):
    compose = """
        services:
          backend: { build: ../api, container_name: shop_1 }
          pulled: { image: "registry.test/shop/api:2" }
          grafana: { image: grafana/grafana }
        """
    client = """
        def by_name(): requests.get("http://api:8000/health")
        def by_service(): requests.get("http://backend/api/things/1")
        def by_container(): requests.get("http://shop_1/api/things/1")
        def by_image(): requests.get("http://pulled/api/things/1")
        def in_cluster(space): requests.get(f"http://api.{space}.svc/api/things/1")
        def local(): requests.put("http://localhost:8000/api/things/1")
        def same_server(): requests.get("http://localhost:8000/health")
        def other_port(): requests.get("http://localhost:9200/health")
        def grafana(): requests.get("http://grafana:3000/api/things/1")
        def undeclared(): requests.get("http://billing/api/things/1")
        def by_default(): requests.get(os.getenv("URL", "http://grafana:3000") + "/api/things/1")
        def public(team): requests.get(f"https://{team}.example.com/api/things/1")
        def vault(): requests.get(os.environ["VAULT_URL"] + "/health")
        """
    lab = federated({"compose.yml": compose, "a.py": client}, api={"s.py": THINGS + '@app.get("/health")\ndef up(): 1'})
    assert links(lab) == {
        *("by_name > up", "by_service > get", "by_container > get", "by_image > get", "in_cluster > get"),
        *("local > put", "same_server > up"),
    }
    assert lab.federate(lab.repos).what_is_missing == [
        "6 HTTP requests in product code matched no route: a.py:8, a.py:9, a.py:10 and others.",
        "2 routes have no known client: api/s.py:3, api/s.py:7.",
    ]


def test_an_address_is_what_was_last_assigned_for_certain(federated):
    python = """
        other = httpx.Client(base_url="/elsewhere")
        def entered():
            with httpx.Client(base_url="http://api/api") as other: other.get("/things/1")
        async def awaited():
            async with httpx.AsyncClient(base_url="http://api") as c: await c.post("/api/things/1")
        def twice():
            url = "/api/things/1"
            requests.get(url)
            url = "/api/nothing"
            requests.put(url)
            url = "/api/things"
            url += "/1"
            requests.delete(url)
        def added(x):
            url = "/api/things/1"
            if x: url += "/parts"
            requests.get(url)
        def other_arm(x):
            url = "/api/nothing"
            if x: url = "/api/things/1"
            else: requests.get(url)
        def paged():
            url = "/api/things/1"
            while url: url = requests.get(url).next
        def fallback(url=None):
            if not url: url = "/api/things/1"
            requests.get(url)
        """
    go = 'package a\nfunc added(x bool) { u := "/api/things/1"; if x { u += "/parts" }; http.Get(u) }'
    lab = federated({"a.py": python, "a.go": go}, api={"s.py": THINGS})
    assert links(lab) == {"entered > get", "awaited > post", "twice > get", "twice > delete"}


def test_constants_clients_and_routers_come_from_other_files(federated):
    server = {
        "app/__init__.py": "",
        "app/config.py": 'class Settings:\n    V1: str = "/v1"\nsettings = Settings()',
        "app/things.py": "router = APIRouter()\n" + THINGS.replace("app.", "router.").replace("/api", ""),
        "app/main.py": """
            from app import (
                things as things_v1,
            )
            from app.config import settings
            app, unused = FastAPI(), None
            inner = APIRouter()
            api = FastAPI()
            for router in [things_v1.router]:
                inner.include_router(router, prefix=settings.V1)
            api.include_router(inner)
            app.mount("/api", api)
            """,
    }
    client = {
        "config.ts": "export const config = { root: '/api' }\nexport const V1 = `${config.root}/v1`",
        "http.ts": """
            import { V1 } from './config'
            export const shop = axios.create({ baseURL: V1 })
            export const api = axios.create({ baseURL: 'https://example.com/api/v1' })
            const made = axios.create({ baseURL: '/api/v1' })
            export default made
            """,
        "index.ts": "export { shop } from './http'",
        "a.ts": """
            import remote, { api } from './http'
            import { shop as store } from './index'
            import { config } from './config'
            function renamed() { store.get('/things/1') }
            function byDefault() { remote.put('/things/1') }
            function member() { fetch(`${config.root}/v1/things/1`) }
            function elsewhere() { api.get('/api/v1/things/1') }
            function hidden(store) { store.get('/things/1') }
            """,
        "urls.py": 'from b import LOOP\nBASE = "http://api/api/v1"',
        "b.py": """
            import urls
            from urls import LOOP
            def module(): requests.post(f"{urls.BASE}/things/1")
            def circular(): requests.post(LOOP)
            """,
        "Paths.java": 'class Paths { static final String ONE = "/api/v1/things/1"; }',
        "A.java": "class A { void constant() { restTemplate.delete(Paths.ONE); } }",
    }
    found = links(federated(client, api=server))
    assert found == {"renamed > get", "byDefault > put", "member > get", "module > post", "constant > delete"}
