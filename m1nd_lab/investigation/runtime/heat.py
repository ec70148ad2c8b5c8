"""How much a node is used, and the heat that this gives it."""

import math

from m1nd_lab.store.record import Record

HOTTEST = 10.0
COOLING = 0.9
BOOST_STRENGTH = 0.15


class Usage(Record, frozen=True, array_like=True):
    """`own_us` leaves out the time in other functions of the project. Only a recording knows it."""

    calls: int = 0
    errors: int = 0
    total_us: float = 0.0
    longest_us: float = 0.0
    own_us: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls, self.errors + other.errors, self.total_us + other.total_us,
            max(self.longest_us, other.longest_us), self.own_us + other.own_us,
        )  # fmt: skip

    @property
    def mean_us(self) -> float:
        return self.total_us / max(1, self.calls)

    @property
    def heat(self) -> float:
        return math.log1p(self.calls) * (1 + self.mean_us / 1e6)


class Heat(Record, frozen=True, array_like=True):
    """A node's heat as of one batch. It cools with each later one."""

    level: float = 0.0
    batch: int = 0
    boost_strength: float = BOOST_STRENGTH

    def at(self, batch: int) -> float:
        return self.level * COOLING ** max(0, batch - self.batch)

    def raised(self, by: float, batch: int, boost_strength: float = BOOST_STRENGTH) -> "Heat":
        return Heat(min(HOTTEST, self.at(batch) + by), batch, boost_strength)

    def boost(self, batch: int) -> float:
        return self.boost_strength * self.at(batch) / HOTTEST
