"""How types flow through .NET's class library."""

from m1nd_lab.languages.facts import ARRAY, AWAIT, CALL, CONVERT, EACH, FUNCTION, INDEX, NEXT, TUPLE
from m1nd_lab.languages.library import Library, Overloading, Shape, each

CLASS_OF = "<class>"
KEYWORDS = {
    "bool": "Boolean", "char": "Char", "string": "String", "object": "Object", "void": "Void",
    "sbyte": "SByte", "short": "Int16", "int": "Int32", "long": "Int64", "nint": "IntPtr",
    "byte": "Byte", "ushort": "UInt16", "uint": "UInt32", "ulong": "UInt64", "nuint": "UIntPtr",
    "float": "Single", "double": "Double", "decimal": "Decimal",
}  # fmt: skip

_REALS = "Single Double Decimal"
_WIDENINGS = {
    "SByte": f"Int16 Int32 Int64 {_REALS}",
    "Byte": f"Int16 UInt16 Int32 UInt32 Int64 UInt64 {_REALS}",
    "Int16": f"Int32 Int64 {_REALS}",
    "UInt16": f"Int32 UInt32 Int64 UInt64 {_REALS}",
    "Char": f"UInt16 Int32 UInt32 Int64 UInt64 {_REALS}",
    "Int32": f"IntPtr Int64 {_REALS}",
    "UInt32": f"Int64 UInt64 {_REALS}",
    "Int64": _REALS,
    "UInt64": _REALS,
    "Single": "Double",
    "DateTime": "DateTimeOffset",
    **dict.fromkeys(("Double", "Decimal", "Boolean", "DateTimeOffset", "TimeSpan", "Guid", "IntPtr"), ""),
    "CancellationToken": "",
}
VALUE_TYPES = tuple(_WIDENINGS)
_PLAIN = ("IComparable", "IEquatable", "IConvertible", "IFormattable", "ValueType")
_CONSTANTS = "MinValue MaxValue Zero Empty None NaN Epsilon PositiveInfinity NegativeInfinity"
_PAIR = "KeyValuePair<K, V>"


def nullable(value_type: str) -> str:
    """Overloads often differ only in this, so it is a type of its own."""
    return f"Nullable{value_type}"


def _canonical(name: str) -> str:
    """A type without its namespace and its arity, or a member with its type. Actions differ in nothing but arity."""
    parts = name.split(".")
    type_name, _, arity = parts[-1].partition("`")
    return ".".join(parts[-2:]) if not arity else parts[-1] if type_name == "Action" else type_name


def _queries(item: str) -> dict[str, str]:
    """LINQ over a sequence of such items."""
    test, same = f"({item}) -> Boolean", f"IEnumerable<{item}>"
    return {
        EACH: item,
        "GetEnumerator": f"() -> IEnumerator<{item}>",
        "Where TakeWhile SkipWhile": f"(({item}, Int32) -> ?) -> {same}",
        "OrderBy OrderByDescending ThenBy ThenByDescending DistinctBy Include": f"(({item}) -> ?) -> {same}",
        "Skip Take SkipLast TakeLast Distinct Reverse Concat Union Except Intersect Append Prepend Order "
        "DefaultIfEmpty AsEnumerable AsQueryable AsParallel AsNoTracking": f"() -> {same}",
        "Select": f"(({item}, Int32) -> U) -> IEnumerable<U>",
        "SelectMany": f"(({item}) -> Each<U>) -> IEnumerable<U>; (({item}) -> ?, ?) -> IEnumerable<?>",
        "Zip": f"(Each<U>, ({item}, U) -> R) -> IEnumerable<R>",
        "GroupBy": f"(({item}) -> U) -> IEnumerable<IGrouping<U, {item}>>; (({item}) -> ?, ({item}) -> ?) -> ?",
        "First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt ElementAtOrDefault "
        "MinBy MaxBy": f"({test}) -> {item}",
        "FirstAsync FirstOrDefaultAsync SingleAsync SingleOrDefaultAsync": f"({test}) -> Task<{item}>",
        "Min Max Sum Average": f"(({item}) -> U) -> U; () -> {item}",
        "Aggregate": f"(({item}, {item}) -> ?) -> {item}; (U, (U, {item}) -> ?) -> U",
        "Any All Contains SequenceEqual": f"({test}) -> Boolean",
        "Count() LongCount": f"({test}) -> Int32",
        "ToList": f"() -> List<{item}>",
        "ToListAsync": f"() -> Task<List<{item}>>",
        "ToArray": f"() -> {ARRAY}<{item}>",
        "ToHashSet ToImmutableArray ToImmutableList": f"() -> IList<{item}>",
        "ToDictionary": f"(({item}) -> U) -> Dictionary<U, {item}>; (({item}) -> U, ({item}) -> R) -> Dictionary<U, R>",
        "Cast<1> OfType<1>": "() -> IEnumerable<Given>",
    }


LIBRARY = Library(
    builtin=_canonical,
    canonical=_canonical,
    shapes={"Func": Shape.FUNCTION, "dynamic": Shape.ANYTHING}
    | each(Shape.TUPLE, "ValueTuple")
    | each(Shape.WRAPPER, "Nullable Expression"),
    types={
        "Object": {
            "ToString": "() -> String",
            "GetHashCode": "() -> Int32",
            "Equals ReferenceEquals": "() -> Boolean",
            "GetType": "() -> Type",
            "MemberwiseClone": "() -> Object",
        },
        "IServiceProvider ServiceProvider": {"GetService<1> GetRequiredService<1>": "() -> Given"},
        "GameObject Component MonoBehaviour": {"GetComponent<1> AddComponent<1>": "() -> Given"},
        "WebApplicationBuilder HostApplicationBuilder IHostApplicationBuilder": {
            "Services": "IServiceCollection",
            "Configuration": "IConfiguration",
        },
        "WebApplication: IApplicationBuilder IEndpointRouteBuilder IHost": {"Services": "IServiceProvider"},
        "ServiceCollection: IServiceCollection": {},
        "IEnumerable<T>": _queries("T"),
        "IQueryable IOrderedEnumerable IOrderedQueryable IAsyncEnumerable<T>: IEnumerable": {},
        "DbSet<T>: IQueryable": {"Find": "() -> T", "FindAsync": "() -> Task<T>"},
        "IEnumerator<T>": {f"{EACH} Current": "T", "MoveNext": "() -> Boolean"},
        "ICollection IReadOnlyCollection<T>: IEnumerable": {
            "Count": "Int32",
            "Add Remove Clear CopyTo": "(T) -> ?",
        },
        "IList IReadOnlyList<T>: ICollection IReadOnlyCollection": {INDEX: "T", "IndexOf": "() -> Int32"},
        "List<T>: IList IReadOnlyList": {
            "Find FindLast": "((T) -> ?) -> T",
            "FindAll GetRange AsReadOnly": "((T) -> ?) -> List<T>",
            "ForEach Exists TrueForAll RemoveAll FindIndex AddRange": "((T) -> ?) -> ?",
            "ConvertAll": "((T) -> U) -> List<U>",
            "Sort": "((T, T) -> ?) -> ?",
        },
        f"{ARRAY} ImmutableArray<T>: IList IReadOnlyList Array": {"Length": "Int32"},
        "Collection ReadOnlyCollection ObservableCollection ImmutableList<T>: IList IReadOnlyList": {
            "Items": "IList<T>"
        },
        "Span ReadOnlySpan Memory ReadOnlyMemory<T>": {
            f"{EACH} {INDEX}": "T",
            "Slice": "() -> Self",
            "Length": "Int32",
        },
        "ISet HashSet SortedSet ImmutableHashSet ConcurrentBag LinkedList<T>: ICollection IReadOnlyCollection": {},
        "Queue Stack ConcurrentQueue ConcurrentStack<T>: IReadOnlyCollection": {
            "Peek Pop Dequeue": "() -> T",
            "Push Enqueue TryPeek TryPop TryDequeue": "(T) -> ?",
        },
        "IDictionary IReadOnlyDictionary<K, V>: ICollection": {
            **_queries(_PAIR),
            INDEX: "V",
            "Keys": "ICollection<K>",
            "Values": "ICollection<V>",
            "Add TryAdd TryGetValue TryRemove Remove ContainsKey": "(K, V) -> Boolean",
            "GetValueOrDefault GetOrAdd": "(K, (K) -> ?) -> V",
        },
        "Dictionary SortedDictionary SortedList ConcurrentDictionary ReadOnlyDictionary ImmutableDictionary "
        "FrozenDictionary<K, V>: IDictionary IReadOnlyDictionary": {},
        "KeyedCollection<K, V>": {**_queries("V"), INDEX: "V"},
        "IGrouping<K, V>": {**_queries("V"), "Key": "K"},
        "KeyValuePair<K, V>": {"Key 0": "K", "Value 1": "V"},
        f"Tuple {TUPLE}<A, B, C>": {"Item1": "A", "Item2": "B", "Item3": "C"},
        "Task ValueTask<T>": {
            f"{AWAIT} Result": "T",
            "ConfigureAwait GetAwaiter AsTask WaitAsync": "() -> Self",
            "GetResult": "() -> T",
        },
        "TaskCompletionSource<T>": {"Task": "Task<T>"},
        "Lazy ThreadLocal AsyncLocal IOptions IOptionsSnapshot<T>": {"Value": "T"},
        "Mock<T>": {"Object": "T", "Setup SetupGet Verify": "((T) -> ?) -> ?"},
        f"{FUNCTION}<R>": {"Invoke": "() -> R"},
        "Action`0": {CALL: "() -> Void"},
        "Action`1<A>": {CALL: "(A) -> Void"},
        "Action`2<A, B>": {CALL: "(A, B) -> Void"},
        "Action`3<A, B, C>": {CALL: "(A, B, C) -> Void"},
        "Predicate<T>": {CALL: "(T) -> Boolean"},
        "Comparison<T>": {CALL: "(T, T) -> Int32"},
        "EventHandler<T>": {CALL: "(Object, T) -> Void"},
        "String": {
            f"{EACH} {INDEX}": "Char",
            "Length": "Int32",
            "Substring Trim TrimStart TrimEnd ToLower ToUpper ToLowerInvariant ToUpperInvariant Replace Remove "
            "PadLeft PadRight Insert": "() -> String",
            "IndexOf LastIndexOf CompareTo": "() -> Int32",
            "StartsWith EndsWith Contains": "() -> Boolean",
            "Split": f"() -> {ARRAY}<String>",
            "ToCharArray": f"() -> {ARRAY}<Char>",
        },
        "StringBuilder": {"Append AppendLine AppendFormat Insert Clear": "() -> Self", "Length": "Int32"},
        "MemberInfo ParameterInfo Assembly: ICustomAttributeProvider": {"Name FullName": "String"},
        "Type TypeInfo: MemberInfo": {"BaseType": "Type", "GetElementType MakeGenericType": "() -> Type"},
        "MethodBase PropertyInfo FieldInfo EventInfo: MemberInfo": {
            "DeclaringType PropertyType FieldType ReturnType": "Type"
        },
        "MethodInfo ConstructorInfo: MethodBase": {},
        "Exception": {"Message": "String", "InnerException": "Exception"},
        "ArgumentException InvalidOperationException IOException FormatException: Exception": {},
        "MemoryStream FileStream BufferedStream NetworkStream: Stream": {"ToArray": f"() -> {ARRAY}<Byte>"},
        "StringReader StreamReader: TextReader": {"ReadLine ReadToEnd": "() -> String"},
        "StringWriter StreamWriter: TextWriter": {},
        "CultureInfo: IFormatProvider": {},
        "Enum": {"HasFlag": "() -> Boolean"},
        **{nullable(name): {"Value": name, "GetValueOrDefault": f"() -> {name}"} for name in VALUE_TYPES},
    },
    functions={
        "String.Format String.Join String.Concat Convert.ToString Convert.ToBase64String Path.Combine "
        "File.ReadAllText": "() -> String",
        "String.IsNullOrEmpty String.IsNullOrWhiteSpace": "() -> Boolean",
        **{f"{name}.Parse Convert.To{name}": f"() -> {name}" for name in VALUE_TYPES},
        "String.Empty Environment.NewLine": "String",
        "DateTime.Now DateTime.UtcNow DateTime.Today": "DateTime",
        "DateTimeOffset.Now DateTimeOffset.UtcNow": "DateTimeOffset",
        "CultureInfo.InvariantCulture CultureInfo.CurrentCulture": "CultureInfo",
        **{" ".join(f"{name}.{constant}" for constant in _CONSTANTS.split()): name for name in VALUE_TYPES},
        "Math.Min Math.Max Math.Abs": "(T) -> T",
        "Guid.NewGuid": "() -> Guid",
        "TimeSpan.FromSeconds TimeSpan.FromMilliseconds TimeSpan.FromMinutes": "() -> TimeSpan",
        "Task.FromResult": "(T) -> Task<T>",
        "Task.Run": "(() -> Task<T> | T) -> Task<T>",
        "Enumerable.Range": "() -> IEnumerable<Int32>",
        "Enumerable.Repeat": "(T) -> IEnumerable<T>",
        "Enumerable.Empty<1> Array.Empty<1>": f"() -> {ARRAY}<Given>",
        "Activator.CreateInstance<1> JsonSerializer.Deserialize<1> JsonConvert.DeserializeObject<1> "
        "Assert.IsType<1> Assert.Throws<1> Substitute.For<1>": "() -> Given",
        "Assert.Single": "(Each<T>) -> T",
        "Tuple.Create": "(A, B) -> Tuple<A, B>; (A, B, C) -> Tuple<A, B, C>",
    },
    operators={EACH: ("GetEnumerator()", "GetAsyncEnumerator()"), NEXT: ("Current",), CONVERT: ()},
    root_type="Object",
    overloading=Overloading.INHERITED,
    conversions={
        **{
            name: (nullable(name), *(t for wide in wider.split() for t in (wide, nullable(wide))), *_PLAIN)
            for name, wider in _WIDENINGS.items()
        },
        **{nullable(name): (*map(nullable, wider.split()), *_PLAIN) for name, wider in _WIDENINGS.items()},
        "String": ("ReadOnlySpan", "IEnumerable", "FormattableString", *_PLAIN),
        **dict.fromkeys(("StringBuilder", "Uri", "Regex", "Version"), _PLAIN),
    },
    value_types=VALUE_TYPES,
    promotions=("String", "Decimal", "Double", "Single", "UInt64", "Int64", "UInt32", "Int32", "Char", "Int16", "Byte"),
    has_extensions=True,
    class_member=CLASS_OF,
)
