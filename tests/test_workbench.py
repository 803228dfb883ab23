"""Every bundled scenario in every view of the workbench, with no browser."""

import sys

import pytest

import sim
from sim.scenario.files import PACKAGE

testing = pytest.importorskip("streamlit.testing.v1")


@pytest.fixture
def opened(monkeypatch):
    def start(name):
        monkeypatch.setattr(sys, "argv", ["page.py", name])
        monkeypatch.setattr("sim.workbench.views._picture", lambda draw: None)
        return testing.AppTest.from_file(str(PACKAGE / "workbench" / "page.py"), default_timeout=120).run()

    return start


def control(app, kind, path):
    return next(each for each in getattr(app, kind) if each.key and each.key.endswith(f"/{path}"))


@pytest.mark.parametrize("name", ["prizefight", "tavern-brawl", "sleeping-guard", "resuscitation"])
def test_every_view_opens_and_no_control_changes_the_scenario_by_itself(opened, name):
    app = opened(name)
    app.button[0].click().run()
    for view in app.radio[0].options:
        app.radio[0].set_value(view).run()
        assert not app.exception
        assert not app.error
    assert sim.loads(app.code[0].value) == sim.load(name)


def test_edits_reach_the_file_and_a_rule_put_back_is_no_house_rule(opened):
    app = opened("title-fight")
    app.radio[0].set_value("The file").run()
    control(app, "text_input", "fighters.Cassius.str").set_value("18/00").run()
    control(app, "selectbox", "bout.judging").set_value("hits").run()
    control(app, "selectbox", "ruleset").set_value("players-handbook").run()
    assert control(app, "text_input", "rules.knockout.timer").value == "1d10 rounds"
    control(app, "text_input", "rules.knockout.chance").set_value("base + 1").run()
    control(app, "text_input", "rules.sap.cap").set_value("50").run()
    control(app, "text_input", "rules.sap.cap").set_value("40").run()
    changes = {"fighters.Cassius.str": "18/00", "bout.judging": "hits", "ruleset": "players-handbook"}
    assert sim.loads(app.code[0].value) == sim.load("title-fight").replace(
        changes | {"rules.knockout.chance": "base + 1"}
    )


def test_an_edit_that_breaks_a_variant_offers_a_way_out(opened):
    app = opened("wounded-march")
    app.radio[0].set_value("The file").run()
    control(app, "text_input", "fighters.Brand.wounds").set_value("[]").run()
    assert "variants.dressed-at-once" in app.error[0].value
    next(button for button in app.button if button.label.startswith("Drop")).click().run()
    assert not app.error
    assert "variants" not in app.session_state["draft"].scenario.to_dict()
