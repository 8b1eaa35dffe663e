"""The jobs that real clients do against a target. A run selects and reports them like scenarios."""

from functools import cache
from typing import Literal

from wetcheck.catalog import BUNDLED
from wetcheck.catalog.language import Json, Name, YamlStruct
from wetcheck_io import yamlfile

Kind = Literal["reply", "tool_loop", "second_turn", "structured"]
PATH = BUNDLED / "clients" / "jobs.yaml"


class JobEntry(YamlStruct):
    id: Name
    kind: Kind
    user: str
    answer: str = ""  # what an operator says in the end
    stream: bool = False  # a coding agent streams in any case
    needs: str = ""  # a requirement, without which a profile does not promise what the job uses
    tools: list[str] = []
    arguments: Json = {}  # of the operator's call; for `structured`, the value
    tool_result: str = ""
    first_answer: str = ""
    again: str = ""
    schema: Json = {}


class JobFile(YamlStruct):
    jobs: list[JobEntry]


@cache
def bundled() -> yamlfile.Document[JobFile]:
    return yamlfile.read(PATH, JobFile)
