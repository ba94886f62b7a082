"""A declared tool: a function, and everything that its signature and options say."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import StrEnum
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

from pydantic.fields import Field, FieldInfo

from midcall import limits
from midcall.toolbox.arguments import Arguments
from midcall.toolbox.call import Call, Customer, Event, EventType, Extra, FeatureEvent, Provided
from midcall.toolbox.errors import DeclarationError
from midcall.toolbox.run import Party, current_run
from midcall.toolbox.schema import Schema

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)

# The narrowest rule among the platforms.
_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_]{0,63}")
# These are routes beside the tools' own on flat platforms.
_ROUTES = ("events", "start")
_SUPPLIED = (Call, Event, FeatureEvent, Extra, Customer, Provided)
_CONFIRMED = (
    "Leave this out at first: the reply reads the details back. Once the caller has agreed to "
    "them, call again with the same values and set this to true."
)
_AGAIN = (
    "Leave this out, unless the last reply asked the caller whether they want this again or as "
    "well. Then call again with the same values, and their answer here."
)


class Kind(StrEnum):
    """Which decorator declared a tool. Event handlers and jobs are both `HANDLER`."""

    READ = "read"
    QUEUED = "queued"
    CONFIRMED = "confirmed"
    HANDLER = "handler"


class Need(NamedTuple):
    """A parameter that the server fills, never the model."""

    type: type
    optional: bool


class Signature(NamedTuple):
    """A function's parameters: the `needs` that the server fills, and the model's."""

    needs: dict[str, Need]
    parameters: list[inspect.Parameter]


class Prepared(NamedTuple):
    """What a write's `prepare` made of the caller's words."""

    summary: str
    """The statement that is read back. The question whether to go ahead is added to it."""
    values: Mapping[str, Any]
    """By argument, what is stored, compared for repeats and given to the write instead."""


@dataclass(eq=False)
class Tool:
    """A function with the options of its decorator."""

    function: Function
    kind: Kind
    _: KW_ONLY
    deadline_s: float
    filler: str = ""
    path: str | None = None
    prefetch: bool = False
    key: Sequence[str] | None = None
    subjects: Sequence[str] = ()
    say: str = ""
    read_back: bool | str | None = None
    repeatable: bool = False
    after_call: bool = False
    knows_repeats: bool = False
    event: str | None = None
    extra: Sequence[tuple[str, inspect.Parameter]] = ()
    """Arguments from the settings, each with the `Extra` parameter that it arrives in."""

    def __post_init__(self) -> None:
        self.name: str = self.function.__name__
        self.description = " ".join((inspect.getdoc(self.function) or "").split())
        self.checker: Tool | None = None
        self.rechecker: Tool | None = None
        self.preparer: Tool | None = None
        try:
            self.needs, parameters = _read_signature(self.function)
            self._own = [parameter.name for parameter in parameters]
            if twice := {added.name for _, added in self.extra}.intersection(self._own):
                raise ValueError(f"it has an argument {min(twice)!r} already; rename the setting")
            self.arguments = Arguments([*parameters, *(added for _, added in self.extra)])
            types = (need.type for need in self.needs.values())
            self.data = next((each for each in types if issubclass(each, FeatureEvent)), None)
            """The class of the feature's event that it takes, if any."""
            self._check_options()
        except ValueError as error:
            raise DeclarationError(f"Tool {self.name}: {error}.") from None
        self.takes = frozenset(need.type for need in self.needs.values())
        self.customer = next((n for n in self.needs.values() if n.type is Customer), None)
        self.requires_customer = self.customer is not None and not self.customer.optional
        is_write = self.kind in (Kind.CONFIRMED, Kind.QUEUED)
        self.spells_back = is_write and self.read_back is not False and self.arguments.has_email
        """Whether the caller must agree to any e-mail address, since most are misheard."""
        self.asks_again = is_write and not (self.knows_repeats or self.repeatable)
        """Whether the caller is asked about a request that may be a repeat."""
        self.flag = "caller_agreed" if "confirmed" in self.arguments.by_name else "confirmed"
        """The argument in which a model passes on the caller's yes."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def check(self, function: F) -> F:
        """Declare how to settle an unknown outcome.

        The function takes any of the write's parameters. It returns the confirmation
        (or True) if the write happened, and None (or False) if it did not.
        """
        if self.kind is Kind.READ:
            raise DeclarationError(f"Tool {self.name}: only a write has a check.")
        self.checker = self._companion(function)
        return function

    def still_holds(self, function: F) -> F:
        """Declare how to tell whether a confirmation is still true, before it is said again.

        The function takes any of the write's parameters, and returns a bool.
        """
        if self.kind is not Kind.CONFIRMED:
            raise DeclarationError(f"Tool {self.name}: only a confirmed write has still_holds.")
        self.rechecker = self._companion(function)
        return function

    def prepare(self, function: F) -> F:
        """Declare what to look up before the read-back.

        The function takes any of the write's parameters, changes nothing, and returns `Prepared`.
        Like a read, it can refuse or ask.
        """
        if self.read_back is not True:
            raise DeclarationError(f"Tool {self.name}: prepare goes with read_back=True.")
        self.preparer = self._companion(function)
        return function

    def with_extra(self, supplies: Mapping[type, object]) -> "Tool":
        """The tool with the arguments that the `Provided` which it asks for add to it."""
        supplied = [supplies.get(need.type) for need in self.needs.values()]
        extra = [
            (name, added)
            for name, need in self.needs.items()
            for each in supplied
            if need.type is Extra and isinstance(each, Provided)
            for added in each.arguments(name)
        ]
        if not extra:
            return self
        tool = replace(self, extra=extra)
        tool.checker, tool.rechecker = self.checker, self.rechecker
        return tool

    def schema(self) -> Schema:
        """The parameters as a model is shown them."""
        schema = self.arguments.schema()
        if self.read_back or self.spells_back or self.asks_again:
            description = _CONFIRMED if self.read_back or self.spells_back else _AGAIN
            schema["properties"][self.flag] = {"type": "boolean", "description": description}
        return schema

    def run(self, values: Mapping[str, Any], supplies: Mapping[type, object]) -> object:
        """Call the function with its share of a model's values and the server's supplies.

        From here on, the run's outside requests are on the account of the call's caller.
        """
        if isinstance(call := supplies.get(Call), Call) and (run := current_run.get(None)):
            run.party = Party(call.caller or f"{call.platform} {call.id}", not call.caller)
        arguments = {name: values[name] for name in self._own}
        for name, need in self.needs.items():
            arguments[name] = Extra() if need.type is Extra else supplies.get(need.type)
        for name, added in self.extra:
            if values[added.name] is not None:
                arguments[name][added.name] = values[added.name]
        return self.function(**arguments)

    def _companion(self, function: Function) -> "Tool":
        check = Tool(function, Kind.HANDLER, deadline_s=self.deadline_s)
        if unknown := check.arguments.by_name.keys() - self.arguments.by_name.keys():
            raise DeclarationError(f"Check {check.name}: {self.name} has no {min(unknown)!r}.")
        return check

    def _check_options(self) -> None:
        names = self.arguments.by_name
        offered = self.kind is not Kind.HANDLER
        if offered and (not _NAME.fullmatch(self.name) or self.name in _ROUTES):
            raise ValueError("a name is up to 64 letters, digits and _, and not events or start")
        if offered and not self.description:
            raise ValueError("it needs a docstring, which tells the model when to use it")
        if not 0 < self.deadline_s <= limits.DEADLINE_S:
            raise ValueError(f"deadline_s must be above 0 and at most {limits.DEADLINE_S:g}")
        templates = [*self.subjects, self.path or ""]
        # A format after the name is left on it, so that it is reported too.
        used = [name for text in templates for name in re.findall(r"\{([^}]*)\}", text)]
        if unknown := {*used, *(self.key or ())} - names.keys():
            raise ValueError(f"{min(unknown)!r} is not one of its arguments: {', '.join(names)}")
        if self.path is not None and not self.path.startswith("/"):
            raise ValueError("path must start with /")
        if self.prefetch and any(argument.required for argument in names.values()):
            raise ValueError("to be prefetched, all its arguments need defaults")
        if self.read_back and "confirmed" in names:
            raise ValueError("read_back adds the argument 'confirmed'; rename yours")
        if self.kind is not Kind.READ and self.arguments.periods:
            raise ValueError(f"{self.arguments.periods[0]!r} is a Period, which only a read takes")
        if self.event and names:
            raise ValueError(f"a handler takes `event: Event`, and no argument {min(names)!r}")
        known = get_args(self.data.model_fields["type"].annotation if self.data else EventType)
        if self.event is not None and self.event not in known:
            fix = "for a feature's event, take its class, such as `event: AppointmentEvent`"
            raise ValueError(f"{self.event!r} is not one of {', '.join(known)}; {fix}")


def _read_signature(function: Function) -> Signature:
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise ValueError("it must be a plain function, not async or a generator")
    hints = get_type_hints(function, include_extras=True)
    signature = Signature({}, [])
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise ValueError(f"{parameter} cannot be passed by name")
        hint = hints.get(name, {"call": Call, "event": Event}.get(name))
        if hint is None:
            raise ValueError(f"{name!r} needs a type annotation")
        if need := _need(hint):
            signature.needs[name] = need
        else:
            signature.parameters.append(_without_field(parameter.replace(annotation=hint)))
    return signature


def _without_field(parameter: inspect.Parameter) -> inspect.Parameter:
    """`x: int = Field(3, le=5)` as `x: Annotated[int, Field(le=5)] = 3`."""
    if not isinstance(field := parameter.default, FieldInfo):
        return parameter
    default = (
        parameter.empty if field.is_required() else field.get_default(call_default_factory=True)
    )
    marks = (parameter.annotation, Field(description=field.description), *field.metadata)
    return parameter.replace(annotation=Annotated[marks], default=default)


def _need(hint: Any) -> Need | None:
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    for option in options:
        if isinstance(option, type) and issubclass(option, _SUPPLIED):
            return Need(option, NoneType in options)
    return None
