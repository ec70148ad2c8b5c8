from languages import Case

CASES = {
    "an overload of a standard function leaves it its own calls": Case(
        {
            "a.cpp": """
                struct Row {};
                void close(Row& row) {}
                void write(Row& row) {}
                void standard(int fd) { close(fd); write(fd, "x", 1); }
                void ours(Row row) { close(row); }
            """
        },
        calls=["ours > close"],
    ),
    "includes, prototypes and static names": Case(
        {
            "include/shop/tax.h": "int rate(void);\nstatic inline int twice(void) { return 2 * rate(); }\n",
            "src/tax.c": '#include "shop/tax.h"\nstatic int base(void) { return 1; }\nint rate(void) { return base(); }\n',
            "src/time.h": "static inline int unseen(void) { return 0; }\n",
            "src/main.c": """
                #include <time.h>
                #include <shop/tax.h>
                int main(void) { return twice() + rate() + base() + unseen(); }
            """,
        },
        calls=["twice > rate", "rate > base", "main > twice", "main > rate"],
        imports=["tax.c > tax.h", "main.c > tax.h"],
        unresolved=[],
    ),
    "conditions and paths choose Linux": Case(
        {
            "win/poll.c": "void wait_for(void) {}\nvoid spin(void) { wait_for(); }\n",
            "unix/poll.c": "void wait_for(void) {}\n",
            "loop.c": """
                void apple(void) {}
                void other(void) {}
                #if defined(__APPLE__) && !defined(__linux__)
                static void tick(int a) { apple(); }
                #elif __GNUC__ >= 4
                static void tick(void) { other(); }
                #endif
                #if 0
                it's not code
                #endif
                void run(int x) {
                #ifdef _WIN32
                  if (x > 1) {
                #else
                  if (x) {
                #endif
                    tick(); wait_for();
                  }
                }
            """,
        },
        calls=[
            *("loop.c:tick > apple", "loop.c:tick#2 > other", "spin > win/poll.c:wait_for"),
            *("run > loop.c:tick#2", "run > unix/poll.c:wait_for"),
        ],
    ),
    "macros": Case(
        {
            "log.h": """
                #define LOG(level, ...) \\
                  do { emit_line(#level, __VA_ARGS__); level(); on_##level(); } while (0)
                #define EACH(item, list) for (item = list; item; item = item->next)
                #define shout emit_line
            """,
            "log.c": "void emit_line(const char *text, ...) {}\nvoid level(void) {}\n",
            "use.c": """
                #include "log.h"
                void a(struct node *n, struct node *all) { LOG(1, "x");
                  EACH(n, all) { level(); }
                }
                void b(void) { shout("x"); }
            """,
            "apart.c": 'void c(void) { LOG(1, "another library has one too"); }\n',
        },
        calls=["LOG > emit_line", "a > LOG", "a > EACH", "a > level", "b > emit_line"],
    ),
    "macros that decorate declarations": Case(
        {
            "api.h": """
                #ifdef __cplusplus
                extern "C" {
                #endif
                LIB_EXTERN int LIB_CALL open_it(int flags LIB_UNUSED) LIB_NONNULL(1);
                typedef void (WINAPI *hook)(int);
                #ifdef __cplusplus
                }
                #endif
                LIB_NAMESPACE_BEGIN
                class LIB_EXPORT LOCKABLE DB final {
                  Q_OBJECT
                 public slots:
                  void Lock() EXCLUSIVE_LOCK_FUNCTION() { count_++; }
                  DB() { Lock(); }
                  DISALLOW_COPY(DB);
                  int count_ GUARDED_BY(mutex_);
                };
                LIB_NAMESPACE_END
            """,
            "db_test.cc": """
                #include "api.h"
                struct Fixture { DB* db; };
                TEST_F(Fixture, Locks) { db->Lock(); }
                TEST_CASE("it opens") { DB db; db.Lock(); }
            """,
        },
        nodes=[
            *("type hook", "class DB", "function DB.Lock", "function DB.DB"),
            *("struct Fixture", "function Fixture.Locks", "function it opens"),
        ],
        calls=["DB.DB > DB.Lock", "Fixture.Locks > DB.Lock", "it opens > DB.Lock"],
    ),
    "tags, typedefs and function pointers": Case(
        {
            "ops.h": "typedef struct ops_s ops_t;\nstruct ops_s { int (*read)(void); };\ntypedef struct { int x; } PT;\n",
            "ops.c": """
                #include "ops.h"
                struct state { int x; };
                int state(void) { return 0; }
                static int read(void) { return state(); }
                static ops_t table = { .read = read };
                int use(ops_t *ops, struct state *s, PT p, int (*state)(void)) { return ops->read() + state(); }
            """,
        },
        calls=["read > ops.c:state"],
        references=[
            *("ops_t > ops_s", "ops.c > ops_t", "ops.c > read"),
            *("use > ops_t", "use > ops.c::struct::state", "use > PT"),
        ],
        unresolved=["read", "state"],
    ),
    "namespaces and using": Case(
        {
            "a.cc": """
                namespace shop { void pay() {} namespace log { void write() {} } }
                namespace old { void pay() {} }
                namespace { void hidden() {} }
            """,
            "b.cc": """
                namespace shop::cart { void a(int log) { pay(); log::write(); hidden(); } }
                void b() { using old::pay; pay(); }
                void c() { using namespace shop; pay(); }
                namespace l = shop::log;
                void d() { l::write(); pay(); }
                void shop::later() { pay(); }
                void e() { shop::later(); }
            """,
        },
        calls=[
            *("a > a.cc:pay", "a > write", "b > a.cc:pay#2", "c > a.cc:pay", "d > write"),
            *("later > a.cc:pay", "e > later"),
        ],
    ),
    "classes, members out of line and overrides": Case(
        {
            "shape.h": """
                namespace art {
                class Shape {
                 public:
                  explicit Shape(int sides);
                  virtual double Area() const = 0;
                  void Print() {}
                  static Shape* Make();
                };
                class Square : public Shape {
                  Square();
                  double Area() const override;
                  void Print() {}
                  struct Rep;
                  Rep* rep_;
                };
                }
            """,
            "shape.cc": """
                #include "shape.h"
                namespace art {
                void Print() {}
                struct Square::Rep { double Side() { return 1; } };
                Square::Square() : Shape(4), rep_(new Rep) {}
                double Square::Area() const { Shape::Print(); return rep_->Side(); }
                Shape* Shape::Make() { Print(); return new Square(); }
                double total() { return Shape::Make()->Area(); }
                }
            """,
        },
        calls=[
            *("Square.Square > Shape", "Square.Square > Square.Rep", "Square.Area > Shape.Print"),
            *("Square.Area > Square.Rep.Side", "Shape.Make > Shape.Print", "Shape.Make > Square"),
            *("total > Shape.Make", "total > Shape.Area"),
        ],
        inherits=["Square > Shape"],
        overrides=["Square.Area > Shape.Area"],
    ),
    "overloads": Case(
        {
            "o.cc": """
                struct Key {};
                void put(int n) {}
                void put(const char* text) {}
                void put(const Key& key, bool sync = false) {}
                void a() { put(1); }
                void b() { put("x"); }
                void c(Key* key) { put(*key); }
                void d() { put(outside()); }
                template <class T, std::enable_if_t<(sizeof(T) > 4), int> = 0> void cast(T wide) {}
                void cast(char narrow) {}
                void e() { cast(1); }
            """
        },
        calls=["a > o.cc:put#(int)", "b > o.cc:put#(const char*)", "c > o.cc:put#(const Key&,bool)"],
        unresolved=["put", "cast"],
    ),
    "templates": Case(
        {
            "t.h": """
                struct Item { void A(); void B() {} void C() {} };
                template <typename T, int N> class Box { public: T& Get(); T* operator->() { return held_; } T* held_; };
                template <typename U, int N> U& Box<U, N>::Get() { return *held_; }
                template <class T> T* first(T* items) { items->B(); return items; }
                using Boxed = Box<Item, 2>;
                inline void Item::A() {}
                inline void use(Boxed box, Item* all) { box.Get().A(); box->B(); first(all)->C(); }
            """
        },
        calls=["use > Box.Get", "use > Item.A", "use > Item.B", "use > first", "use > Item.C"],
    ),
    "containers, smart pointers and lambdas": Case(
        {
            "s.cc": """
                struct Job { void Run() {} void clear() {} void get() {} };
                Job* current();
                struct Lock { void Free() {} };
                Lock* mutex() { return nullptr; }
                void a(std::vector<std::unique_ptr<Job>>& jobs) { for (auto& job : jobs) job->Run(); jobs[0].get(); }
                void b(std::map<int, Job*> jobs) { auto it = jobs.find(1); it->second->Run(); jobs.clear(); }
                void c(std::unordered_map<int, Job> jobs) { for (auto& [id, job] : jobs) job.Run(); }
                void d() { auto job = std::make_shared<Job>(); job->Run(); }
                void e(std::list<Job> l) { std::for_each(l.begin(), l.end(), [](auto& job) { job.Run(); }); }
                void f() { Lock lock(mutex()); auto get = [&] { return &lock; }; get()->Free(); }
            """
        },
        calls=[*(f"{name} > Job.Run" for name in "abcde"), "d > Job", "f > Lock", "f > mutex", "f > Lock.Free"],
    ),
    "constant receivers, and methods that only hide": Case(
        {
            "list.h": """
                struct List { int* data() { return 0; } const int* data() const { return 0; } void reset(); };
                struct Queue : List { void reset() {} int first() const { return *data(); } };
            """,
            "list.cc": """
                #include "list.h"
                void List::reset() {}
                void a(List& list) { list.data(); }
                void b(const List* list) { list->data(); }
            """,
        },
        calls=["Queue.first > list.h:List.data#2", "a > list.h:List.data", "b > list.h:List.data#2"],
        overrides=[],
    ),
    "a stand-in for another platform is not the C library": Case(
        {
            "win/compat.c": "int snprintf(char *to, ...) { return 0; }\nvoid say(void) { snprintf(0); }\n",
            "main.c": """
                #ifdef _AIX
                #define isatty(fd) 0
                #endif
                int main(void) { return snprintf(0) + isatty(0); }
            """,
        },
        calls=["say > snprintf"],
    ),
    "namespaces that are not named": Case(
        {
            "config.h": "#define LIB_NAMESPACE_BEGIN namespace lib {\n#define LIB_NAMESPACE_END }\n",
            "lib.h": """
                #include "config.h"
                LIB_NAMESPACE_BEGIN
                struct Doc { void dump() {} };
                LIB_NAMESPACE_END
                namespace geo { struct Point {}; inline void draw(Point p) {} namespace io { inline void save() {} } }
            """,
            "use.cc": """
                #include "lib.h"
                using Doc = lib::Doc;
                void a(Doc doc, geo::Point point) { doc.dump(); draw(point); }
                void b() { using namespace geo; io::save(); }
                void c() { draw(1); }
            """,
        },
        calls=["a > Doc.dump", "a > draw", "b > save"],
    ),
    "a project's own make_unique": Case(
        {
            "a.cc": """
                struct Part {};
                namespace util { template <class T> T* make_unique() { return 0; } }
                void own() { util::make_unique<Part>(); }
                void standard() { std::make_unique<Part>(); }
            """
        },
        calls=["own > make_unique", "own > Part", "standard > Part"],
    ),
}
