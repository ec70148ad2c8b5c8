"""Dangerous uses, and the checks that make a value safe for them. All are known by origin: see `Program.origin`."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

SinkKind = Literal["shell", "sql", "evaluation", "deserialisation", "file_path", "log", "response", "network"]
TaintType = Literal["user_input", "sensitive_data", "custom"]

_INPUT: tuple[SinkKind, ...] = ("shell", "sql", "evaluation", "deserialisation", "file_path")
_SECRET: tuple[SinkKind, ...] = ("log", "response", "network")
KINDS: dict[TaintType, tuple[SinkKind, ...]] = {
    "user_input": _INPUT,
    "sensitive_data": _SECRET,
    "custom": (*_INPUT, *_SECRET),
}


class Sink(NamedTuple):
    kind: SinkKind
    origin: str
    positions: tuple[int, ...] | None = (0,)  # Of the dangerous arguments. None is all, and -1 the receiver.
    keywords: tuple[str, ...] = ()
    takes_list: bool = False  # A program and its arguments, which no shell reads unless it is asked to.


_SQL_KEYWORDS = ("sql", "query", "statement", "operation", "text", "raw_query")
_PYTHON_SINKS = (
    Sink("shell", r"os\.(system|popen)|subprocess\.get(status)?output", keywords=("command", "cmd")),
    Sink("shell", r"asyncio\.(subprocess\.)?create_subprocess_(shell|exec)|os\.exec[lv]p?e?", keywords=("cmd",)),
    Sink("shell", r"subprocess\.(run|call|check_call|check_output|Popen)", keywords=("args",), takes_list=True),
    Sink(
        "sql",
        r"(.*\.cursor\(\)|(sqlite3|aiosqlite|psycopg2?|asyncpg|pymysql|MySQLdb|mysql|duckdb|pyodbc|sqlalchemy)\..*)"
        r"\.(execute(many|script)?|exec_driver_sql)|asyncpg\..*\.fetch(row|val)?|sqlalchemy\.(sql\.)?text"
        r"|pandas\.read_sql(_query)?|django\.db\..*RawSQL|.*\.objects\.raw",
        keywords=_SQL_KEYWORDS,
    ),
    Sink(
        "evaluation", r"(builtins\.)?(eval|exec)|flask\.render_template_string|jinja2\.Template", keywords=("source",)
    ),
    Sink("deserialisation", r"(_?pickle|dill|cloudpickle|marshal)\.loads?|jsonpickle\.decode|joblib\.load"),
    Sink("deserialisation", r"yaml\.(unsafe_)?load(_all)?", keywords=("stream",)),
    Sink(
        "file_path",
        r"((builtins|io|os|codecs|gzip|tarfile|aiofiles)\.)?open|os\.(remove|unlink|rmdir|mkdir|makedirs|listdir|chmod)"
        r"|shutil\.rmtree|flask\.send_file|(fastapi|starlette)\.responses\.FileResponse",
        keywords=("file", "path", "name", "filename"),
    ),
    Sink("file_path", r"os\.(rename|replace)|shutil\.(copy(2|file|tree)?|move)", (0, 1), ("src", "dst")),
    Sink("file_path", r"pathlib\.Path\b.*\.(open|(read|write)_(text|bytes)|unlink|rmdir|mkdir)", (-1,)),
    Sink(
        "log",
        r"print|pprint\.pprint|sys\.std(out|err)\.write|warnings\.warn"
        r"|(logging|structlog|loguru|flask\b.*\.logger)\b.*?\.(debug|info|warn(ing)?|error|exception|critical|log)",
        None,
    ),
    Sink("response", r"flask\.(jsonify|make_response|render_template|redirect)", None),
    Sink("response", r"(flask|django\.http|fastapi|starlette|aiohttp)\b[\w.]*\.\w*[Rr]esponse(Redirect)?", None),
    Sink(
        "network",
        r"(requests|httpx|aiohttp|urllib3)(\.\w+\(\))?\.(get|post|put|patch|delete|request)|urllib\.request\.urlopen"
        r"|socket\..*\.send(all|to)?|smtplib\..*\.send(mail|_message)",
        None,
    ),
)
_FS = r"(fs|fs-extra|graceful-fs)(\.promises)?\."
_SCRIPT_SINKS = (
    Sink("shell", r"child_process\.exec(Sync)?|shelljs\.exec|execa\.(execaC|c)ommand(Sync)?"),
    Sink("shell", r"child_process\.(spawn|execFile|fork)(Sync)?|execa(\.execa)?", takes_list=True),
    Sink(
        "sql",
        r"(pg|mysql2?|mysql2/promise|mssql|sqlite3?|better-sqlite3|sequelize|knex|typeorm)[.(].*"
        r"\b(query|execute|exec|run|all|get|each|prepare|raw)|.*\.\$(query|execute)RawUnsafe",
    ),
    Sink("evaluation", r"eval|vm\.(runIn(New|This)?Context|Script|compileFunction)"),
    Sink("evaluation", r"Function", None),
    Sink("deserialisation", r"node-serialize\.unserialize|v8\.deserialize"),
    Sink(
        "file_path",
        _FS + r"((read|write|append)File|create(Read|Write)Stream|open|unlink|rm|rmdir|mkdir|readdir)(Sync)?",
    ),
    Sink("file_path", _FS + r"(rename|copyFile|cp)(Sync)?", (0, 1)),
    Sink("log", r"(console|(winston|pino|bunyan)\b.*)\.(log|debug|info|warn|error|trace)", None),
    Sink("log", r"process\.std(out|err)\.write", None),
    Sink("response", r"(express\.Response|https?\.ServerResponse)\(\).*\.(send|json|end|write|render|redirect)", None),
    Sink("response", r"Response(\.json)?|next/server\.NextResponse\.json", None),
    Sink("network", r"fetch|node-fetch|(axios(\.create\(\))?|got)(\.(get|post|put|patch|delete|request))?", None),
    Sink("network", r"https?\.(get|request)", None),
)
_BOUNDARIES: tuple[tuple[str, tuple[SinkKind, ...]], ...] = (
    (r"int|float|uuid\.UUID|Number|parseInt|parseFloat|Number\.parse(Int|Float)|BigInt", _INPUT),
    (r"(shlex|pipes)\.(quote|join)|shell-quote\.quote|shell-escape", ("shell",)),
    (r"(os\.)?path\.basename|werkzeug\..*(secure_filename|safe_join)|django\..*\.safe_join", ("file_path",)),
    (r"sanitize-filename", ("file_path",)),
    (r"(mysql2?|sqlstring|pg)\b.*\.escape(Id|Literal|Identifier)?|psycopg2?\.sql\.(Identifier|Literal)", ("sql",)),
    (r".*\.ops\.quote_name", ("sql",)),
    (
        r"(hashlib|hmac)\.\w+|bcrypt(js)?\.hash\w*|crypto\.(createH(ash|mac)\(\)\.update|(scrypt|pbkdf2)(Sync)?)",
        KINDS["custom"],
    ),
    (r"werkzeug\.security\.generate_password_hash|django\..*\.make_password", _SECRET),
)
# What a program's user controls without passing it as an argument.
AMBIENT_INPUT = re.compile(r"(flask|quart|bottle)\.request|sys\.argv|process\.argv|input\(\)")
# Calls from outside whose result is made of their arguments, and those whose result holds nothing of them.
CARRIERS = re.compile(
    r"str|bytes|repr|format|String|Buffer\.from|(de|en)codeURI(Component)?|JSON\.(parse|stringify)|Object\.\w+"
    r"|(os\.path|path|posixpath|pathlib|json|base64|urllib\.parse|textwrap|io|zlib|shlex)\.\w+|os\.fspath"
)
COPIERS = re.compile(r"list|tuple|set|sorted|reversed|dict|iter|copy\.(deep)?copy|Array\.from|Promise\.resolve")
MEASURES = re.compile(
    r"len|bool|type|id|hash|is(instance|subclass)|hasattr|callable|range|Boolean|Math\.\w+|.*\.exists"
)
SQL_TEXT = re.compile(
    r"\b(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from|(drop|create|alter)\s+table|order\s+by)\b"
    r"|^\s*(select|update)\s|\bwhere\s+\w+\s*(=|like\b|in\b)",
    re.IGNORECASE | re.DOTALL,
)
SQL_METHODS = ("execute", "executemany", "executescript", "query", "raw", "exec", "prepare", "run", "all", "get")
SQL_BY_TEXT = Sink("sql", "", keywords=_SQL_KEYWORDS)


@lru_cache(maxsize=10_000)
def sink_of(origin: str, is_python: bool) -> Sink | None:
    sinks = _PYTHON_SINKS if is_python else _SCRIPT_SINKS
    return next((sink for sink in sinks if re.fullmatch(sink.origin, origin)), None)


@lru_cache(maxsize=10_000)
def kinds_cleared_by(origin: str) -> frozenset[SinkKind]:
    return frozenset(kind for pattern, kinds in _BOUNDARIES if re.fullmatch(pattern, origin) for kind in kinds)
