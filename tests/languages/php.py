from languages import Case


def php(**files):
    return {f"{name}.php": "<?php\n" + text for name, text in files.items()}


SHOP = php(
    Shop="""
    namespace Shop;
    class Item { function price() {} }
    class Offer { function price() {} }
    """
)

CASES = {
    "namespaces and use": Case(
        php(
            tax="namespace Shop\\Tax; class Rate {} class Zone {} function vat() {} function duty() {}",
            old="namespace Old; class Rate {} function vat() {} function round() {}",
            helpers="function dump() {} function trace() {} class Zone {}",
            shop="namespace Shop; function outer() {}",
            main="""
            namespace Shop\\Till;
            use Shop\\Tax\\{Rate, function duty as toll};
            use Shop\\Tax;
            use function Old\\vat;
            function trace() {}
            function imported() { new Rate; vat(); toll(); }
            function qualified() { new Tax\\Zone(); \\Shop\\Tax\\vat(); namespace\\trace(); }
            function bare() { DUMP(); trace(); round(1); outer(); new Zone; }
            """,
        ),
        calls=[
            "imported > tax.php:Rate",
            "imported > old.php:vat",
            "imported > duty",
            "qualified > tax.php:Zone",
            "qualified > tax.php:vat",
            "qualified > main.php:trace",
            "bare > dump",
            "bare > main.php:trace",
        ],
        imports=["main.php > tax.php:Rate", "main.php > duty", "main.php > old.php:vat"],
        unresolved=[],
    ),
    "self, static and parent": Case(
        php(
            models="""
            interface Saves { function save(); }
            abstract class Model implements Saves {
                function __construct() {}
                static function make() { return new static; }
                function fresh(): static { return $this; }
                function save() { self::log(); static::table(); }
                private static function log() {}
                abstract static function table();
            }
            class User extends Model {
                function __construct() { parent::__construct(); }
                function save() { parent::save(); }
                static function table() {}
                function log() {}
            }
            function run() { User::make()->fresh()->log(); }
            """
        ),
        calls=[
            "Model.make > Model",
            "Model.save > Model.log",
            "Model.save > Model.table",
            "User.__construct > Model.__construct",
            "User.save > Model.save",
            "run > Model.make",
            "run > Model.fresh",
            "run > User.log",
        ],
        inherits=["Model > Saves", "User > Model"],
        overrides=["Model.save > Saves.save", "User.save > Model.save", "User.table > Model.table"],
    ),
    "traits": Case(
        php(
            traits="""
            trait Loud { function say() {} function boot() {} }
            trait Soft { function say() { $this->talk(); } }
            class Base { function boot() {} }
            class Speaker extends Base {
                use Loud, Soft { Soft::say insteadof Loud; Loud::say as shout; }
                function talk() { $this->say(); $this->boot(); }
                function yell() { $this->shout(); parent::boot(); }
            }
            """
        ),
        calls=[
            "Soft.say > Speaker.talk",
            "Speaker.talk > Soft.say",
            "Speaker.talk > Loud.boot",
            "Speaker.yell > Loud.say",
            "Speaker.yell > Base.boot",
        ],
        inherits=["Speaker > Base", "Speaker > Loud", "Speaker > Soft"],
    ),
    "properties": Case(
        SHOP
        | php(
            Cart="""
            namespace Shop;
            class Cart {
                function assigned() { $this->last->price(); }
                private $last;
                /** @var Offer|false */
                private $best;
                private static ?Offer $shared = null;
                function __construct(private readonly Item $first, $best) { $this->last = new Item; $this->best = $best; }
                function promoted() { $this->first?->price(); }
                function documented() { $this->best->price(); }
                function shared() { self::$shared->price(); }
                function computed($name) { $this->$name->price(); }
            }
            """
        ),
        calls=[
            "Cart.assigned > Item.price",
            "Cart.__construct > Item",
            "Cart.promoted > Item.price",
            "Cart.documented > Offer.price",
            "Cart.shared > Offer.price",
        ],
        unresolved=["price"],
    ),
    "documented types": Case(
        SHOP
        | php(
            docs="""
            use Shop\\{Item, Offer};
            /** @param Item[] $items The items. */
            function listed(array $items) { foreach ($items as $item) { $item->price(); } }
            /** @return array<string, Offer> */
            function offers() {}
            function keyed() { offers()['a']->price(); }
            function inline($any) {
                /** @var Offer $found */
                $found = $any->find();
                $found->price();
            }
            /** @param array{Item, Offer} $pair */
            function shaped($pair) { [, $offer] = $pair; $offer->price(); }
            """
        ),
        calls=[
            "listed > Item.price",
            "keyed > offers",
            "keyed > Offer.price",
            "inline > Offer.price",
            "shaped > Offer.price",
        ],
    ),
    "templates": Case(
        SHOP
        | php(
            generic="""
            namespace Shop;
            /** @template T */
            class Box { /** @return T */ function get() {} }
            /** @extends Box<Item> */
            class ItemBox extends Box {}
            /**
             * @template T
             * @param class-string<T> $class
             * @return T
             */
            function make(string $class) {}
            function boxed(ItemBox $box) { $box->get()->price(); }
            function made() { make(Offer::class)->price(); }
            """
        ),
        calls=["boxed > Box.get", "boxed > Item.price", "made > make", "made > Offer.price"],
    ),
    "variables follow the flow": Case(
        SHOP
        | php(
            flow="""
            namespace Shop;
            function replaced(Item $x, Offer $y) { $x = $y; $x->price(); }
            function checked($x) { if ($x instanceof Item) { $x->price(); } }
            function guarded($x) { if (!$x instanceof Offer) { return; } $x->price(); }
            function joined($x) { return $x && $x instanceof Item && $x->price(); }
            function afterwards($x) { if ($x instanceof Item) { echo 1; } $x->price(); }
            function either(Item $x, Offer $y, $c) { if ($c) { $x = $y; } $x->price(); }
            function carried(Item $x) { $last = null; while (true) { $last?->price(); $last = $x; } }
            function filled(Offer $x) { $all = []; $all[] = $x; foreach ($all as $one) { $one->price(); } }
            function record(Item $x, $y) { $all = ['x' => $x, 'y' => $y]; $all['y']->price(); }
            """
        ),
        calls=[
            "replaced > Offer.price",
            "checked > Item.price",
            "guarded > Offer.price",
            "joined > Item.price",
            "carried > Item.price",
            "filled > Offer.price",
        ],
    ),
    "closures and callables": Case(
        SHOP
        | php(
            callables="""
            namespace Shop;
            function total() {}
            class Till {
                function __invoke() {}
                function ring() {}
                function mapped(Item ...$items) { array_map(fn($item) => $item->price(), $items); }
                function captured(Offer $offer) { return function () use ($offer) { $offer->price(); }; }
                function passed() { return [total(...), [$this, 'ring'], 'mapped']; }
                function invoked(Till $till) { $till(); }
            }
            """
        ),
        calls=["Till.mapped > Item.price", "Till.captured > Offer.price", "Till.invoked > Till.__invoke"],
        references=[
            "Till.mapped > Item",
            "Till.captured > Offer",
            "Till.passed > total",
            "Till.passed > Till.ring",
            "Till.invoked > Till",
        ],
    ),
    "enums and nameless classes": Case(
        php(
            suits="""
            interface Labelled { function label(); }
            enum Suit: string { case Hearts = 'h'; const Wild = self::Hearts; function colour() {} }
            function direct() { Suit::Wild->colour(); }
            function listed() { foreach (Suit::cases() as $suit) { $suit->colour(); } }
            function nameless() { return new class implements Labelled { function label() {} }; }
            """
        ),
        calls=["direct > Suit.colour", "listed > Suit.colour", "nameless > nameless.<Labelled>"],
        overrides=["nameless.<Labelled>.label > Labelled.label"],
    ),
    "an included file settles a global name": Case(
        php(
            **{
                "a/util": "function helper() {}",
                "b/util": "function helper() {}",
                "app/main": "require_once dirname(__DIR__) . '/b/util.php'; function main() { helper(); }",
                "app/page": "include ROOT . 'a/util.php'; include $folder . '/main.php';",
            }
        ),
        calls=["main > b/util.php:helper"],
        imports=["main.php > b/util.php", "page.php > a/util.php"],
    ),
    "a @var without a name is about the next line alone": Case(
        {
            "a.php": """
                <?php
                class Job { function run() {} }
                function a() {
                    /** @var Job */
                    $job = make();
                    $job->run();
                }
                function b($other) {
                    /** @var Job */
                    $job = make();
                    $other->thing->run();
                }
            """
        },
        calls=["a > Job.run"],
    ),
}
