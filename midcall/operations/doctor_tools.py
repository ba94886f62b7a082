"""The doctor's look at what tools can do to others: spend a budget, or act out of sight."""

from collections.abc import Container, Iterator
from types import CodeType

from midcall.engine.deployment import Deployment
from midcall.systems.budget import share
from midcall.systems.connector import Finding
from midcall.toolbox.effects import other_means, reach
from midcall.toolbox.system import System
from midcall.toolbox.tool import Tool

# What a system answers to a value that it does not know or accept.
_CAUSED = (400, 404, 409, 410, 422)


def examine_tools(deployment: Deployment) -> Iterator[Finding]:
    """Findings on each tool and job that could do harm which midcall cannot prevent."""
    for name, tool in deployment.tools.items():
        is_declared = name in deployment.settings.tools
        found = _declared(deployment, name) if is_declared else _written(tool)
        for system, statuses in found:
            counted = [s for s in _CAUSED if s in statuses and s in system.error_statuses]
            if system.errors_per_hour and counted:
                option = "list it in uncounted_statuses" if is_declared else "set error_statuses"
                yield Finding(
                    "warning",
                    name,
                    f"A caller can cause a {counted[0]}, which counts against the error budget of "
                    f"{system.name}. One caller is stopped after {share(system.errors_per_hour)}, "
                    f"but several can spend it. Ask with a filter that finds nothing instead, or "
                    f"{option} if the system does not count it.",
                )
    supplies = deployment.provided
    for name, tool in deployment.jobs.items():
        if not tool.repeatable and (means := other_means(tool, supplies)):
            yield Finding(
                "warning",
                name,
                f"It can use `{means}`, where midcall cannot see what happened, so each of its "
                "failures counts as unknown. Reach that system through box.service.",
            )


def _declared(deployment: Deployment, name: str) -> Iterator[tuple[System, Container[int]]]:
    settings = deployment.settings
    given = settings.tools[name]
    in_path = any(f"{{{argument}" in given.path for argument in given.arguments)
    statuses = [*(given.not_found_statuses or ()), *[404] * in_path]
    statuses += given.refused_statuses if given.refused else ()
    for system in [given.system] if given.system else settings.systems:
        yield deployment.systems[system], statuses


def _written(tool: Tool) -> Iterator[tuple[System, Container[int]]]:
    """A status that its code names is one that it expects, as is a 404 for a value in a path."""
    things = list(reach(tool))
    constants = [
        each
        for code in things
        if isinstance(code, CodeType)
        for constant in code.co_consts
        for each in (constant if isinstance(constant, tuple | frozenset) else [constant])
    ]
    statuses = [*constants, *[404] * ("path_args" in constants)]
    return ((thing, statuses) for thing in things if isinstance(thing, System))
