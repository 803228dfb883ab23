"""The public names, which `import sim` offers."""

from sim.errors import ScenarioError
from sim.results.result import Result
from sim.results.running import odds, run
from sim.results.story import Trace, trace
from sim.scenario.loading import load, loads, scenarios
from sim.scenario.scenario import Scenario

__all__ = ["Result", "Scenario", "ScenarioError", "Trace", "load", "loads", "odds", "run", "scenarios", "trace"]
