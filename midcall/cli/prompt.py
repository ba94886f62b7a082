"""`midcall prompt`: what an agent must be told to use these tools well."""

import click

from midcall import platforms
from midcall.cli.context import with_engine
from midcall.cli.export import language_option, voice_of
from midcall.engine.engine import Engine
from midcall.toolbox.tool import Kind, Tool
from midcall.toolbox.wording import Voice


@click.command()
@click.argument(
    "platform",
    type=click.Choice(platforms.NAMES, case_sensitive=False),
    required=False,
    metavar="[PLATFORM]",
)
@language_option
@with_engine
def prompt(engine: Engine, platform: str | None, language: str | None) -> None:
    """Print instructions to add to the agent's prompt.

    With a platform that speaks the filler lines itself, they are left out.
    """
    voice = voice_of(engine.deployment, language)
    tools = list(engine.deployment.tools.values())
    phrase = voice.template
    click.echo(f"# {phrase('prompt.title')}\n")
    for rule in _rules(tools):
        sentence = phrase(f"prompt.{rule}").format(unconfirmed=phrase("write.unconfirmed"))
        click.echo(f"- {sentence}")
    if not (platform and platforms.load(platform).says_filler):
        click.echo(f"\n{phrase('prompt.filler')}\n")
        for filler, names in _by_filler(tools, voice).items():
            click.echo(f'- {", ".join(names)}: "{filler}"')


def _rules(tools: list[Tool]) -> list[str]:
    """Only those that these tools give cause for: a long prompt is a slow agent."""
    writes = any(tool.kind is not Kind.READ for tool in tools)
    arguments = [argument for tool in tools for argument in tool.arguments.by_name.values()]
    applies = {
        "reply": True,
        "question": True,
        "invent": True,
        "dates": any(argument.dated for argument in arguments),
        "verify": any(tool.customer for tool in tools),
        "consent": writes,
        "read_back": any(tool.read_back for tool in tools),
        "unconfirmed": writes,
    }
    return [rule for rule, needed in applies.items() if needed]


def _by_filler(tools: list[Tool], voice: Voice) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for tool in tools:
        names.setdefault(voice.template(tool.filler), []).append(tool.name)
    return names


COMMANDS = [prompt]
