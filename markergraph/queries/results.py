"""A run's results, to the graph and back, field by field."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from hashlib import sha256
from typing import Any

import pandas as pd

from markergraph.model.catalogue import Catalogue, Entry, digest
from markergraph.model.results import Result
from markergraph.model.run import STEPS, Run
from markergraph.queries.database import Cypher
from markergraph.queries.elements import Writer
from markergraph.queries.seals import add_to_seal, fingerprint, sealed
from markergraph.queries.tables import read_tables, write_tables


def write_results(writer: Writer, run: Run, steps: Sequence[str]) -> None:
    tables: dict[str, pd.DataFrame] = {}
    values = {}
    for step in steps:
        own, plain = _split(run.results[step])
        tables |= {f"{step}.{name}": table for name, table in own.items()}
        values[f"{step}_values"] = json.dumps(plain)
    write_tables(writer, tables)
    seeds = (run.parameters[step].get("seed") for step in steps)
    properties = values | {
        "seed": next((seed for seed in seeds if seed is not None), None),
        "findings": [finding for step in steps for finding in run.results[step].findings],
    }
    statement = "MATCH (run:Markergraph {key: $key}) SET run += $properties"
    writer.cypher(statement, key=writer.owner, properties=properties)
    add_to_seal(writer.cypher, writer.owner, {k: fingerprint(text) for k, text in values.items()})


def read_result(cypher: Cypher, run: Entry, step: str) -> Result:
    statement, name = "MATCH (run:Markergraph {key: $key}) RETURN run[$name]", f"{step}_values"
    with sealed(cypher, run, name) as seal:
        text = cypher(statement, key=run.key, name=name)[0][0]
        seal.check({name: fingerprint(text)})
    plain = json.loads(text)
    plain = {key: tuple(v) if isinstance(v, list) else v for key, v in plain.items()}
    return STEPS[step](**plain, **read_tables(cypher, run, f"{step}."))


def read_run(cypher: Cypher, catalogue: Catalogue, holders: Mapping[str, Entry], name: str) -> Run:
    """The result of each step, from the run that holds it."""
    results: dict[str, Any] = {
        step: read_result(cypher, holder, step) for step, holder in holders.items()
    }
    return Run(
        name=name,
        parameters={step: holder.parameters[step] for step, holder in holders.items()},
        inputs=catalogue.inputs_of(holders.values()),
        version=", ".join(sorted({holder.version for holder in holders.values()})),
        simulated=any(holder.parameters["simulated"] for holder in holders.values()),
        **results,
    )


def result_checksum(result: Result) -> str:
    tables, plain = _split(result)
    rows = [pd.util.hash_pandas_object(table, index=False) for table in tables.values()]
    return digest(plain, [sha256(hashes.to_numpy().tobytes()).hexdigest() for hashes in rows])


def _split(result: Result) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    values = {field.name: getattr(result, field.name) for field in fields(result)}
    tables = {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}
    return tables, {name: value for name, value in values.items() if name not in tables}
