"""The workbench's routes, and the server that offers them to this machine alone."""

import errno
import re
import socket
import sys
import tempfile
import threading
import webbrowser
from collections import deque
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import waitress
from flask import Flask, Response, abort, render_template, request
from pydantic import BaseModel, ValidationError

import sim
from sim import limits
from sim.results.fight_table import FIGHT
from sim.results.page import STYLE
from sim.scenario.data import dotted
from sim.scenario.files import bundled, decode, read_text
from sim.scenario.sheets import sheet_text
from sim.studies.listing import idle_in
from sim.studies.solving import figures_of
from sim.workbench.answering import stream
from sim.workbench.asking import Request, offers
from sim.workbench.document import Document, scenario_of, variant_text
from sim.workbench.form import form
from sim.workbench.tools import TOOLS

_HOST, _PORTS = "127.0.0.1", range(8501, 8601)
_SIMPLEST = "title-fight"
_BOUT, _AFTER = "One bout of AD&D", "Waking and healing in AD&D"
_OWN, _NIGHT = "Moves, tactics and other editions", "Cards, brawls and shared healers"
_POLICY = "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"


class Edit(BaseModel):
    """A text, and what to do to it. `look` leaves it as it is, and so does `open`, which gives a variant's own text."""

    text: str
    do: Literal["look", "set", "lines", "add", "copy", "rename", "raise", "remove", "open"] = "look"
    keys: tuple[int | str, ...] = ()
    value: str = ""


def application(first: str = "", name: str = "") -> Flask:
    """The page starts with the text `first`, saved as `name`. With none, it offers the bundled scenarios."""
    app = Flask(__name__)
    app.config.update(TRUSTED_HOSTS=[_HOST, "localhost"], MAX_CONTENT_LENGTH=8 * limits.FILE_BYTES)
    app.jinja_options = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True}
    app.register_error_handler(ValidationError, lambda error: (str(error), 400, {"Content-Type": "text/plain"}))
    app.register_error_handler(sim.ScenarioError, lambda error: {"refusal": str(error)})

    @app.before_request
    def refuse_other_sites() -> None:
        if request.origin not in (None, f"http://{request.host}"):
            abort(403)

    @app.after_request
    def keep_to_itself(response: Response) -> Response:
        response.headers.update({"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff"})
        return response

    @app.get("/")
    def page() -> str:
        return render_template("page.html.j2", first=first, name=name, offered=_offered(), tools=TOOLS, style=STYLE)

    @app.post("/read")
    def read() -> dict[str, str]:
        content, ending = request.stream.read(limits.FILE_BYTES + 1), request.args.get("sheet", "")
        if not re.fullmatch(r"[a-zA-Z]{1,9}", ending):
            return {"text": decode(content)}
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, f"roster.{ending}")).write_bytes(content)
            return {"text": sheet_text(file, ["name"])}

    @app.post("/edit")
    def edit() -> dict[str, Any]:
        return _edited(Edit.model_validate(request.json))

    @app.post("/answer")
    def answer() -> Response:
        gone = request.environ.get("waitress.client_disconnected", lambda: False)
        return Response(stream(Request.model_validate(request.json), request.args, gone), mimetype="text/plain")

    return app


class _Offer(NamedTuple):
    name: str
    title: str
    text: str
    question: str
    tool: str


@cache
def _offered() -> dict[str, list[_Offer]]:
    """The bundled scenarios under their headings, each with the question in its first comment."""
    groups: dict[str, list[_Offer]] = {heading: [] for heading in (_BOUT, _AFTER, _OWN, _NIGHT)}
    for name, title in sorted(sim.scenarios().items(), key=lambda entry: entry[0] != _SIMPLEST):
        asked, document = re.match(r"# (.*\?)", text := read_text(bundled()[name])), Document(text)
        data = document.data
        has_editions = {key for own in data.get("variants", {}).values() for key in own} == {"ruleset"}
        is_night = "card" in data or "healers" in data or any("side" in own for own in data["fighters"].values())
        heading = _NIGHT if is_night else _OWN if has_editions or "ruleset" in data else _BOUT
        if document.family is not Document("").family:
            heading = document.family.name
        elif heading == _BOUT and "bout" not in data:
            heading = _AFTER
        offer = _Offer(name, title, text, asked[1] if asked else title, "variants" if has_editions else "odds")
        groups.setdefault(heading, []).append(offer)
    return groups


def _edited(edit: Edit) -> dict[str, Any]:
    """The text after an edit, its controls, and the names that the tools' fields suggest."""
    try:
        document = Document(edit.text)
    except sim.ScenarioError as error:
        return {"text": edit.text, "unreadable": str(error)}
    reply: dict[str, Any] = {}
    if edit.do != "look":
        try:
            if edit.do == "open":
                reply["opened"] = {"name": edit.keys[-1], "text": variant_text(edit.text, str(edit.keys[-1]))}
            else:
                reply["keys"] = document.edit(edit.do, edit.keys, edit.value)
        except sim.ScenarioError as error:
            reply["refusal"] = str(error)
        document = Document(document.text)  # the controls show what the text says
    try:
        scenario = scenario_of(document.text)
        plan = scenario.plan
        variants = scenario.variants.values() if scenario.rulebook.house else ()  # a house rule may be for one of them
        whole = form(document, (), plan.notes, idle_in([scenario, *variants]))
        columns = [FIGHT] * bool(plan.prize and not plan.bouts) + [
            name for name, own in plan.columns.items() if own.listed
        ]
        figures = [*plan.metrics, *(figures_of(scenario) if "moves" in offers(scenario) else ())]
        names = {"metrics": plan.metrics, "figures": figures, "columns": columns, "fighters": scenario.fighters}
        reply |= {key: [name for name in own if name not in plan.idle] for key, own in names.items()}
        reply |= {"title": scenario.title, "offers": offers(scenario)}
    except sim.ScenarioError as error:
        whole = form(document, error.faults, ())
    idle = {part.keys for own in whole.walk() if own.idle for part in own.walk()}
    values = [own for own in whole.walk() if own.kind in ("text", "choice", "flag") and own.keys not in idle]
    return reply | {
        "text": document.text,
        "controls": render_template("controls.html.j2", whole=whole),
        "paths": {dotted(own.keys): own.label for own in values if _is_worth_suggesting(own.keys)},
    }


def _is_worth_suggesting(keys: tuple[int | str, ...]) -> bool:
    return keys[0] not in ("title", "metrics", "variants") and keys[:2] not in (
        ("rules", "charts"),
        ("rules", "tables"),
    )


def text_of(source: str) -> str:
    """The scenario that the command names, with its rules files and charts folded in."""
    scenario = sim.load(source)
    with suppress(sim.ScenarioError):  # its own text has the comments, and serves if it names no other file
        text = read_text(bundled().get(source) or Path(source))
        if scenario_of(text).replace({"title": scenario.title}) == scenario:
            return text
    return scenario.to_toml()


def serve(source: str | None, port: int | None, browser: bool) -> None:
    """Run until Ctrl-C."""
    app, listening = application(text_of(source), Path(source).stem) if source else application(), _listen(port)
    address = f"http://{_HOST}:{listening.getsockname()[1]}"
    print(f"The workbench is at {address}. Press Ctrl-C to stop it.", file=sys.stderr)
    # The first picture is slow, so draw one while the browser starts.
    warm = Request(text=read_text(bundled()["rematch"]), tool="odds")
    threading.Thread(target=deque, args=(stream(warm, {}, lambda: False), 0), daemon=True).start()
    if browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    # Reading ahead is how a request learns that its page has stopped listening.
    waitress.serve(app, sockets=[listening], threads=16, channel_request_lookahead=1, _quiet=True)


def _listen(port: int | None) -> socket.socket:
    for own in [port] if port else _PORTS:
        try:
            return socket.create_server((_HOST, own))
        except OSError as error:
            cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
    raise sim.ScenarioError(f"--port: cannot listen on port {own}: {cause}. Choose another.")
