"""The mover of each language, by the graph's name for it."""

from collections.abc import Mapping

from m1nd_lab.editing.moving.move import Mover
from m1nd_lab.editing.moving.python.mover import move_function
from m1nd_lab.editing.moving.rust.mover import move_rust

MOVERS: Mapping[str, Mover] = {"python": move_function, "rust": move_rust}
