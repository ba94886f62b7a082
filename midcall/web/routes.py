"""The platforms' routes."""

import re
from collections.abc import Callable
from functools import partial

from flask import Flask, Response, request

from midcall import platforms
from midcall.engine.engine import Engine
from midcall.platforms import Platform
from midcall.platforms.common.flat import Flat
from midcall.platforms.common.wire import Door
from midcall.settings import SettingsError
from midcall.toolbox.tool import Kind
from midcall.web import body
from midcall.web.endpoint import Endpoint
from midcall.web.rejections import Rejections


def register(app: Flask, engine: Engine) -> None:
    """Add routes for each platform that has a secret. The others are not even imported."""
    settings = engine.deployment.settings
    if unknown := settings.agent.ids.keys() - set(platforms.NAMES):
        choices = ", ".join(platforms.NAMES)
        raise SettingsError(f"Setting agent.ids: {min(unknown)!r} is not one of {choices}.")
    for name in platforms.NAMES:
        if settings.secrets(name):
            _register(app, engine, platforms.load(name))
    app.after_request(_discard_unread_body)


def _discard_unread_body(response: Response) -> Response:
    if body.is_unread(environ := request.environ):
        response.call_on_close(partial(body.discard, environ))
    return response


def _register(app: Flask, engine: Engine, platform: Platform) -> None:
    rejections = Rejections(engine.deployment, platform.name)
    add = partial(app.add_url_rule, strict_slashes=False)
    for door in platform.doors:
        view, name = Endpoint(engine, platform, door, rejections).view, f"{platform.name}_{door}"
        if door is not Door.TOOL or not isinstance(platform, Flat):
            add(platform.path(door), name, view, methods=["POST"])
            continue
        for tool in engine.deployment.tools.values():
            if tool.path and tool.kind is Kind.READ:
                rule = f"/{platform.name}" + re.sub(r"\{(\w+)\}", r"<\1>", tool.path)
                add(rule, f"{name}_{tool.name}", partial(view, tool.name), methods=["GET"])
        add(platform.path(door, "<tool>"), name, partial(_named, view), methods=["GET", "POST"])


def _named(view: Callable[[str], Response], tool: str) -> Response:
    return view(tool)
