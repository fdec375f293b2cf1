"""Results that were never stored, joined into a run so that they can be drawn and reported."""

from typing import Any

from markergraph.model.errors import InputError
from markergraph.model.results import Result
from markergraph.model.run import STEPS, Run
from markergraph.model.version import __version__

Found = Run | Result


def run_of(*found: Found) -> Run:
    runs = [each for each in found if isinstance(each, Run)]
    if len(found) == len(runs) == 1:
        return runs[0]
    steps = {kind: step for step, kind in STEPS.items()}
    results: dict[str, Any] = {}
    for each in found:
        for result in each.results.values() if isinstance(each, Run) else [each]:
            if type(result) not in steps:
                raise InputError(
                    f"Expected a Run or the result of a step, not {type(result).__name__}."
                )
            if results.setdefault(steps[type(result)], result) is not result:
                raise InputError(f"Two of these results hold {steps[type(result)]}. Give one.")
    return Run(
        name=" + ".join(run.name for run in runs),
        parameters={step: values for run in runs for step, values in run.parameters.items()},
        inputs=tuple({entry.key: entry for run in runs for entry in run.inputs}.values()),
        version=", ".join(sorted({run.version for run in runs})) or __version__,
        simulated=any(run.simulated for run in runs),
        **results,
    )
