"""A system that is not HTTP, such as a database or a mail server, as a tool sees it."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Generic, TypeVar

from midcall.toolbox.errors import DeclarationError
from midcall.toolbox.run import running

C = TypeVar("C")
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Service(Generic[C]):
    """Each use has a connection of its own, which is closed afterwards.

    A use raises `Unavailable` if it had no effect, and `RequestFailed` if it failed or ran out of
    time, with the driver's exception as its `__cause__`. `Refused` passes through.
    """

    name: str
    connect: Callable[[float], C]
    """Opens a connection and changes nothing. It is given the seconds that are left."""
    _: KW_ONLY
    rejections: tuple[type[Exception], ...] = ()
    """The driver's exceptions by which the system says no, having changed nothing."""
    concurrency: int = 20
    """Connections at once from one process."""
    url: str | None = field(default=None, repr=False)
    """Where it connects, by which a test tells a stand-in from the real one."""

    def __post_init__(self) -> None:
        if not callable(self.connect):
            raise DeclarationError(f"Service {self.name}: connect is a function of the timeout.")
        if not (isinstance(self.concurrency, int) and self.concurrency >= 1):
            raise DeclarationError(f"Service {self.name}: concurrency is an int, at least 1.")

    def read(self, work: Callable[[C], T]) -> T:
        """Return what `work` gets from a connection, changing nothing."""
        run = running()
        result: T = run.outside.use(run, self, work, changes=False)
        return result

    def change(self, work: Callable[[C], T]) -> T:
        """Do `work` once with a connection, and then call its `commit` if it has one."""
        run = running()
        result: T = run.outside.use(run, self, work, changes=True)
        return result
