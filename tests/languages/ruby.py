from languages import Case

SHOP = {"shop.rb": "class Item\n  def price; end\nend\nclass Offer\n  def price; end\nend\n"}

CASES = {
    "reopened classes": Case(
        {
            "lib/shop/cart.rb": "module Shop\n  class Cart\n    def total; tax; end\n  end\nend\n",
            "lib/shop/taxes.rb": """
                class Shop::Cart
                  def tax; total; end
                end
                class Cart
                  def total; end
                end
                def buy = Shop::Cart.new.tax
            """,
            "lib/text.rb": "class String\n  def slug; end\nend\ndef title = 'a'.strip.slug\ndef blank = String.new\n",
        },
        calls=[
            "Shop.Cart.total > Shop.Cart.tax",
            "Shop.Cart.tax > Shop.Cart.total",
            "buy > lib/shop/cart.rb:Shop.Cart",
            "buy > Shop.Cart.tax",
            "title > String.slug",
        ],
        member_of=["Shop.Cart.tax > lib/shop/cart.rb:Shop.Cart"],
        unresolved=[],
    ),
    "constants": Case(
        {
            "a.rb": """
                class Error; end
                class Inherited; end
                class Base
                  class Inherited; end
                end
                module Shop
                  class Error; end
                  Failure = Error
                  class Till < Base
                    def lexical = Error.new
                    def absolute = ::Error.new
                    def inherited = Inherited.new
                    def aliased = Failure.new
                    def foreign = JSON::Error.new
                  end
                end
                class Shop::Compact
                  def outermost = Error.new
                end
                def through = Shop::Till::Inherited.new
            """
        },
        calls=[
            "Shop.Till.lexical > Shop.Error",
            "Shop.Till.absolute > Error",
            "Shop.Till.inherited > Base.Inherited",
            "Shop.Till.aliased > Shop.Error",
            "Shop.Compact.outermost > Error",
            "through > Base.Inherited",
        ],
        unresolved=[],
    ),
    "mixins and super": Case(
        {
            "a.rb": """
                module Early; def greet; end; def wave; end; end
                module Late; def greet; end; end
                module Front; def save; end; end
                module Finders; def find; end; end
                class Base
                  def initialize(name); end
                  def wave; end
                  def self.table; end
                end
                class User < Base
                  include Early
                  include Late
                  prepend Front
                  extend Finders
                  def initialize; super('a'); end
                  def save; end
                  def wave; super; end
                  def self.table; super; find; end
                  def run; greet; save; find; end
                end
                module Patch; def greet; end; end
                User.prepend(Patch)
            """
        },
        calls=[
            "User.initialize > Base.initialize",
            "User.wave > Early.wave",
            "User.table > Base.table",
            "User.table > Finders.find",
            "User.run > Late.greet",
            "User.run > Front.save",
        ],
        inherits=["User > Base", "User > Early", "User > Late"],
        unresolved=["find"],
    ),
    "a module calls the class that includes it": Case(
        {
            "lib/a.rb": """
                module Helpers
                  def redirect; halt; render; mocked; end
                end
                class App
                  include Helpers
                  def halt; end
                  def render; end
                end
                class Mailer
                  include Helpers
                  def render; end
                end
                class Stranger; def halt; end; end
            """,
            "test/a_test.rb": "class Fake\n  include Helpers\n  def mocked; end\nend\n",
        },
        calls=["Helpers.redirect > App.halt"],
    ),
    "class methods that come with a module": Case(
        {
            "a.rb": """
                module Hooked
                  def self.included(base) = base.extend(ClassMethods)
                  module ClassMethods; def hook; end; end
                end
                module Concerned
                  extend ActiveSupport::Concern
                  class_methods do
                    def concern; end
                  end
                end
                class Model
                  include Hooked, Concerned
                  hook
                  concern
                  before_save :check
                  def check; end
                end
            """
        },
        calls=["Model > Hooked.ClassMethods.hook", "Model > Concerned.concern"],
        references=["Hooked.included > Hooked.ClassMethods", "Model > Model.check"],
    ),
    "singletons and module functions": Case(
        {
            "a.rb": """
                module Text
                  def kept; end
                  module_function
                  def slug; end
                end
                module Maths
                  extend self
                  def mean; end
                end
                class Base
                  class << self
                    def make = new
                    alias build make
                  end
                  def copy = self.class.make
                end
                class User < Base
                  def greet; end
                end
                def functions; Text.slug; Maths.mean; Text.kept; end
                def made = User.build.greet
                def confused; User.greet; User.new.make; end
            """
        },
        calls=[
            "Base.make > Base",
            "Base.copy > Base.make",
            "functions > Text.slug",
            "functions > Maths.mean",
            "made > Base.make",
            "made > User.greet",
            "confused > User",
        ],
    ),
    "attributes and fields": Case(
        SHOP
        | {
            "cart.rb": """
                class Cart
                  attr_accessor :item
                  alias_method :article, :item
                  def field = @item.price
                  def fill; @item = Item.new; @offers = []; @offers << Offer.new; end
                  def read = article.price
                  def write(other); self.item = other; item = 1; item; end
                  def best = @best ||= Offer.new
                  def remembered = best.price
                  def swap; @item = @item.dup; @offers = @offers.compact; end
                  def listed = @offers.first.price
                end
            """
        },
        calls=[
            "Cart.field > Item.price",
            "Cart.fill > Item",
            "Cart.fill > Offer",
            "Cart.read > Cart.item",
            "Cart.read > Item.price",
            "Cart.write > Cart.item=",
            "Cart.best > Offer",
            "Cart.remembered > Cart.best",
            "Cart.remembered > Offer.price",
            "Cart.listed > Offer.price",
        ],
    ),
    "blocks": Case(
        SHOP
        | {
            "blocks.rb": """
                ITEMS = [Item.new].freeze
                OFFERS = { first: Offer.new }
                def listed = ITEMS.each { |item| item.price }
                def counted = ITEMS.each_with_index { |item, index| item.price }
                def keyed = OFFERS.each { |name, offer| offer.price }
                def short = OFFERS.values.map(&:price)
                def numbered = ITEMS.select { _1 }.first.tap { _1.price }
                def offering = yield(1, OFFERS[:first])
                def given = offering { |count, offer| offer.price }
                def hidden(item); ITEMS.each { |item| item }; item.price; end
            """
        },
        calls=[
            "blocks.rb > Item",
            "blocks.rb > Offer",
            "listed > Item.price",
            "counted > Item.price",
            "keyed > Offer.price",
            "short > Offer.price",
            "numbered > Item.price",
            "given > offering",
            "given > Offer.price",
        ],
    ),
    "a block may have another self": Case(
        {
            "app.rb": """
                class App
                  def self.status; end
                  def self.route(&block); end
                  def run; end
                  def within(&block) = Object.new.instance_eval(&block)
                  route { status }
                  scope :live, -> { status }
                  define_method(:defined) { run }
                  def plain(lock) = lock.synchronize { run }
                  def evaluated(other) = other.instance_eval { run }
                  def built = Rack::Builder.new { run }
                  def passed = within { run }
                end
            """,
            "app_spec.rb": """
                describe App do
                  let(:app) { described_class.new }
                  def helper; end
                  it('runs') { app.run; helper }
                end
                describe('another') { helper }
            """,
        },
        calls=[
            "App > App.route",
            "App.defined > App.run",
            "App.plain > App.run",
            "App.passed > App.within",
            "app_spec.rb > App",
            "app_spec.rb > App.run",
            "app_spec.rb > helper",
        ],
    ),
    "variables follow the flow": Case(
        SHOP
        | {
            "flow.rb": """
                def guarded(x); return unless x.is_a?(Item); x.price; end
                def cased(x); case x when Offer then x.price end; end
                def matched(x); case x; in Item => item then item.price; end; end
                def afterwards(x); puts 1 if x.is_a?(Item); x.price; end
                def rescued; yield; rescue Offer => error; error.price; end
                # @param items [Array<Item>] what is bought
                def documented(items) = items.sum(&:price)
                def sent(x) = x.is_a?(Offer) && x.send(:price)
            """
        },
        calls=[
            "guarded > Item.price",
            "cased > Offer.price",
            "matched > Item.price",
            "rescued > Offer.price",
            "documented > Item.price",
            "sent > Offer.price",
        ],
        unresolved=["price"],
    ),
    "several rare methods tell a class": Case(
        {
            "a.rb": """
                class Context
                  def evaluate; end
                  def name; end
                  def email; end
                end
                class Context
                  def interrupt?; end
                end
                def render(context); context.evaluate; context.interrupt?; end
                def single(other); other.evaluate; other.to_s; end
                def common(record); record.name; record.email; end
                def apart(all); all[:a].evaluate; all[:b].interrupt?; end
            """
        },
        calls=["render > Context.evaluate", "render > Context.interrupt?"],
    ),
    "classes that are made by calls": Case(
        {
            "a.rb": """
                Point = Struct.new(:x) do
                  def norm; end
                end
                Corner = Class.new(Point)
                Point.class_eval do
                  def shift = norm
                end
                def run = Corner.new.shift
            """
        },
        calls=["Point.shift > Point.norm", "run > Corner", "run > Point.shift"],
        inherits=["Corner > Point"],
        nodes=["class Point", "function Point.norm", "class Corner", "function Point.shift", "function run"],
    ),
    "required files": Case(
        {
            "lib/shop.rb": """
                require 'json'
                require 'shop/till'
                require_relative 'shop/tools'
                autoload :Cart, 'shop/cart'
                def run; tool; stray; end
            """,
            "lib/shop/till.rb": "",
            "lib/shop/cart.rb": "",
            "lib/shop/json.rb": "def stray; end\n",
            "lib/shop/tools.rb": "def tool; end\n",
        },
        calls=["run > tool"],
        imports=["shop.rb > till.rb", "shop.rb > tools.rb", "shop.rb > cart.rb"],
    ),
    "a method named send, and updates through a setter": Case(
        {
            "line.rb": """
                class Line
                  attr_accessor :sent
                  def send(text); end
                  def ping; end
                  def a = send("ping")
                  def b; self.sent += 1; end
                  def c; self.sent ||= 1; end
                end
            """
        },
        calls=["Line.a > Line.send", *(f"Line.{user} > Line.{used}" for user in "bc" for used in ("sent", "sent="))],
        unresolved=["ping"],
    ),
}
