"""Who is at the console, and that a form came from its own pages."""

import math
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import (
    Blueprint,
    Response,
    abort,
    after_this_request,
    current_app,
    g,
    redirect,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from midcall.console import language
from midcall.console.kept import keep, unsent
from midcall.console.links import PREFIX, SignedValues, password
from midcall.console.page import deployment, here, render
from midcall.record.times import duration
from midcall.store.sign_ins import SignIns
from midcall.store.writer import MaybeStored, NotStored
from midcall.toolbox.reply import one_line
from midcall.translation import _

COOKIE = "midcall_session"
# Marks a browser that has given the password, so that its attempts are counted on their own.
BROWSER_COOKIE = "midcall_browser"
BROWSER_S = 365 * 86400
FORM_BYTES = 64 * 1024
NAME_CHARS = 60
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_ORIGIN = re.compile(r"^\w+://[^/]*")
_OWN_PAGE = re.compile(r"/[\w/?&=%+.~:@,-]*", re.ASCII)

View = TypeVar("View", bound=Callable[..., ResponseReturnValue])


class Session(NamedTuple):
    """Its cookie outlasts the sign-in, so that a form left open is still known to be ours."""

    token: str
    """Random, and the browser's for good. Every form repeats it, which another site cannot."""
    name: str = ""
    """Empty unless they are signed in."""
    id: str = ""
    until: float = 0


def add_to(console: Blueprint) -> None:
    console.before_request(_guard)
    console.after_request(_protect)
    console.register_error_handler(HTTPException, _explain)
    console.register_error_handler(404, _explain)  # Or the app's own would come first.
    console.register_error_handler(NotStored, _not_stored)
    console.register_error_handler(MaybeStored, _not_stored)
    console.add_url_rule("/login", view_func=login, methods=["GET", "POST"])
    console.add_url_rule("/logout", view_func=logout, methods=["POST"])
    console.add_url_rule("/enter", view_func=enter)
    console.add_url_rule("/language", view_func=choose_language)
    console.add_url_rule("/<path:_rest>", view_func=missing)


def public(view: View) -> View:
    """Open a page to those who have not signed in. It must do its own checking."""
    vars(view)["is_public"] = True
    return view


def who() -> str:
    """Empty if nobody is signed in."""
    name: str = g.session.name if g.session else ""
    return name


def note(action: str, target: str, text: str = "") -> None:
    _sign_ins().note(who(), action, target, text)


def missing(_rest: str) -> ResponseReturnValue:
    abort(404)


@public
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return _onward() if who() else _form()
    name = one_line(request.form.get("name", ""))[:NAME_CHARS]
    if not _is_ours():
        problem = _(
            "That page had expired. Please sign in again. If this repeats, "
            "allow cookies and use an address that starts with https://."
        )
        return _form(problem, name), 400
    if not name:
        return _form(_("Please fill in your name."), name), 400
    browser = _cookie(BROWSER_COOKIE)
    address = deployment().store.vault.digest(f"address {browser or _address()}")
    if not _sign_ins().attempt(address, known=bool(browser)):
        wait_s = math.ceil(_sign_ins().wait_s(address, known=bool(browser)))
        time = duration(math.ceil(wait_s / 60) * 60)
        problem = _("Too many wrong passwords. Try again in %(time)s.", time=time)
        return _form(problem, name), 429, {"Retry-After": str(wait_s)}
    if not _same(request.form.get("password", "").strip(), password(deployment())):
        return _form(_("That is not the password."), name), 401
    _sign_ins().forgive(address)
    _set_cookie(BROWSER_COOKIE, browser or secrets.token_urlsafe(24), BROWSER_S)
    return _admit(name)


@public
def enter() -> ResponseReturnValue:
    """By a signed link."""
    if name := SignedValues(deployment(), "link").read(request.args.get("token", "")):
        return _admit(name)
    if who():
        return _onward()
    return _form(_("That link has expired. Please sign in.")), 401


@public
def choose_language() -> ResponseReturnValue:
    _set_cookie(language.COOKIE, request.args.get("to", "")[:2], BROWSER_S)
    return _onward()


def logout() -> ResponseReturnValue:
    _sign_ins().sign_out(g.session.id, _session_s())
    _begin()
    return redirect(url_for("console.login"), 303)


def _guard() -> ResponseReturnValue | None:
    request.max_content_length = FORM_BYTES
    stored = _cookie(COOKIE)
    session = Session(*stored) if stored else None
    if session and session.name and _sign_ins().signed_out(session.id):
        session = Session(session.token)
    has_lapsed = bool(session and session.name and session.until <= deployment().clock.time())
    g.session = Session(session.token) if session and has_lapsed else session
    view = current_app.view_functions[request.endpoint or ""]
    if request.endpoint == "console.static" or view is login:
        return None
    if not (who() or getattr(view, "is_public", False)):
        wanted = here() or _back(with_text=has_lapsed and _is_ours())
        return redirect(url_for("console.login", next=wanted), 303)
    if request.method == "POST" and not _is_ours():
        abort(400, _("That form has expired, and nothing was changed. Please try again."))
    return None


def _is_ours() -> bool:
    return g.session is not None and _same(request.form.get("csrf", ""), g.session.token)


def _back(*, with_text: bool = False) -> str:
    """The page that this request came from. `with_text` has it show what was written there."""
    path, _mark, asked = _ORIGIN.sub("", request.referrer or "").partition("?")
    if not _is_own_page(path):
        path, asked = url_for("console.calls"), ""
    query = {name: text for name, text in parse_qsl(asked) if name not in ("did", "kept")}
    if with_text and (written := unsent()):
        query["kept"] = keep(deployment(), unsent=written)
    return f"{path}?{urlencode(query)}".rstrip("?")


def _is_own_page(address: str) -> bool:
    return address.startswith(f"{_root()}/") and bool(_OWN_PAGE.fullmatch(address))


def _root() -> str:
    """The console's path, which differs for each app that a server mounts."""
    return request.script_root + PREFIX


def _protect(response: Response) -> Response:
    response.headers.update(HEADERS)
    if request.endpoint != "console.static":
        response.cache_control.no_store = True
    return response


def _explain(error: HTTPException) -> ResponseReturnValue:
    message = error.description or ""
    if message == type(error).description:  # Werkzeug's own is in English, and for programmers.
        is_missing = error.code == 404
        message = (
            _("There is no such page.") if is_missing else _("That request was not understood.")
        )
    return _problem(message), error.code or 500


def _not_stored(error: Exception) -> ResponseReturnValue:
    message = _(
        "That may not have been saved: %(why)s. Look again before you repeat it.", why=error
    )
    return _problem(message), 503


def _problem(message: str) -> str:
    written = {}
    with suppress(HTTPException):  # The form may be what was too large.
        written = unsent()
    return render("problem", message=message, back=_back(), written=written.get("text"))


def _form(problem: str | None = None, name: str = "") -> str:
    if g.session is None:
        _begin()
    action = url_for("console.login", next=request.args.get("next"))
    return render("login", action=action, problem=problem, name=name)


def _admit(name: str) -> ResponseReturnValue:
    _begin(name)
    note("signed in", "console")
    return _onward()


def _onward() -> ResponseReturnValue:
    wanted = request.args.get("next", "")
    return redirect(wanted if _is_own_page(wanted) else url_for("console.calls"), 303)


def _begin(name: str = "") -> None:
    token = g.session.token if g.session else secrets.token_urlsafe(24)
    until = deployment().clock.time() + _session_s()
    g.session = Session(token, name, secrets.token_urlsafe(24), until)
    _set_cookie(COOKIE, g.session, max(BROWSER_S, _session_s()))


def _cookie(name: str) -> Any:
    return SignedValues(deployment(), name).read(request.cookies.get(name, ""))


def _set_cookie(name: str, value: object, for_s: float) -> None:
    @after_this_request
    def remember(response: Response) -> Response:
        response.set_cookie(
            name,
            SignedValues(deployment(), name).sign(value, for_s),
            max_age=int(for_s),
            path=_root(),
            secure=not is_local(),
            httponly=True,
            samesite="Lax",
        )
        return response


def is_local() -> bool:
    """Plain HTTP is accepted only from a browser on this machine, not through a proxy."""
    schemes = (request.scheme, request.headers.get("X-Forwarded-Proto", ""), request.origin or "")
    over_tls = any(scheme.startswith("https") for scheme in schemes)
    return not over_tls and urlsplit(f"//{request.host}").hostname in _LOOPBACK


def _address() -> str:
    """Where the request came from. Only a proxy of our own is believed."""
    address, from_proxy = request.remote_addr or "", True
    with suppress(ValueError):  # A Unix socket has no address.
        from_proxy = ip_address(address).is_private
    if from_proxy and request.access_route:
        return request.access_route[-1]
    return address


def _same(given: str, expected: str) -> bool:
    digest = deployment().store.vault.digest
    return compare_digest(digest(given), digest(expected))


def _session_s() -> float:
    return deployment().settings.console.session_hours * 3600


def _sign_ins() -> SignIns:
    return SignIns(deployment().store.database)
