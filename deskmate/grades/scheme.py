"""A grading scheme: items make groups that drop their lowest, and groups make pools that have a weight."""

from dataclasses import dataclass, field

from deskmate.tasks.task import Task

ROUNDING = 0.05
"""Three weights of 33.33% or 33.34% are meant to make 100."""
NOISE = 1e-4


@dataclass(frozen=True)
class Item:
    """One thing that gets a mark."""

    task: Task
    size: float
    """Its points, or 1 among items that count evenly."""
    mark: float | None = None
    is_listed: bool = True
    """False for a later time of `task`, or for an item of that category which has no task yet."""
    is_bonus: bool = False


@dataclass(frozen=True)
class Group:
    """Items of which the lowest few are dropped. Extra credit is never one of those."""

    items: list[Item]
    drop: int = 0
    category: Task | None = None

    @property
    def sizes(self) -> list[float]:
        """Those of its items, apart from extra credit, the smallest first."""
        return sorted(item.size for item in self.items if not item.is_bonus)

    @property
    def total(self) -> float:
        """What the items that count are out of, if the smallest are dropped."""
        return sum(self.sizes[self.drop :])


@dataclass(frozen=True)
class Pool:
    """A share of the grade, in percent, which is earned as points out of points."""

    weight: float
    groups: list[Group]
    is_bonus: bool = False


@dataclass
class Scheme:
    """A course that goes by points is one pool. One that goes by weights has a pool for each weight."""

    pools: list[Pool] = field(default_factory=list)
    is_by_points: bool = False
    uncounted: list[Task] = field(default_factory=list)
    """They have a mark or points, and no place in the scheme."""
    problems: list[str] = field(default_factory=list)
    """With any of these, a figure would be a guess."""

    @property
    def listed_weight(self) -> float:
        """The weight of all tasks, apart from extra credit."""
        return sum(pool.weight for pool in self.pools if not pool.is_bonus)
