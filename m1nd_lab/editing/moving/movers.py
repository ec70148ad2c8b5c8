"""The mover of each language, by the graph's name for it."""

from collections.abc import Mapping

from m1nd_lab.editing.moving.move import Mover

MOVERS: Mapping[str, Mover] = {}
