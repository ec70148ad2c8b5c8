"""How values pass through containers and functions from outside the project."""

from m1nd_lab.languages.language import Library, Shape
from m1nd_lab.resolve.values import ANYTHING, Foreign, Type, Value, Values, holding, union


def item(container: Foreign, position: int) -> Values:
    """What a container holds. One that was empty where it was made may hold anything by now."""
    return (container.items[position] if position < len(container.items) else ()) or ANYTHING


def elements(container: Foreign, library: Library) -> Values:
    shape = library.shapes.get(container.type)
    if shape is Shape.TUPLE:
        return union(container.items) or ANYTHING
    return item(container, 0) if shape in (Shape.SEQUENCE, Shape.MAPPING) else ANYTHING


def indexed(container: Foreign, library: Library, position: int | None = None) -> Values:
    shape = library.shapes.get(container.type)
    if shape is Shape.MAPPING:
        return item(container, 1)
    if shape is Shape.TUPLE and position is not None and len(container.items) > 1:
        return item(container, position)
    return elements(container, library)


def instance(type_name: str, library: Library) -> Value:
    """An object that is declared to be of this type."""
    says_nothing = library.shapes.get(type_name) in (Shape.ANYTHING, Shape.MARKER, Shape.CLASS, Shape.WRAPPER)
    return ANYTHING[0] if says_nothing else Foreign(type_name)


def applied(generic: str, arguments: list[Values], library: Library) -> Values:
    """A generic type given its arguments, each as its instances. A class-of type is left to the caller."""
    shape = library.shapes.get(generic)
    if shape is Shape.UNION:
        return (Type(union(arguments)),)
    if shape is Shape.WRAPPER and arguments:
        return (Type(arguments[0]),)
    if shape is Shape.ANYTHING or (shape is None and not library.is_type(generic)):
        return ANYTHING
    return (Type((holding(generic, *arguments),)),)
