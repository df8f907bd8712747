"""The resolver's choice as the environment of someone else's build: run, env and activate.

CMake gives the facts (facts.py). Each step in STEPS turns some of them into variables.
"""

from __future__ import annotations

import os
from dataclasses import replace
from typing import NamedTuple

from .. import cmake, resolver
from ..findings import Refusal
from ..resolver import Request, Resolution
from . import compilers, frameworks, leaks, nesting, resources, toolkit
from .facts import Facts
from .variables import Variables

STEPS = (
    leaks.remove_other_toolkits,
    toolkit.name_toolkit,
    toolkit.search_toolkit,
    toolkit.search_add_ons,
    compilers.name_host_compiler,
    compilers.lead_path_to_tools,
    frameworks.name_architectures,
    frameworks.name_nvcc,
    frameworks.lend_torch_headers,
    frameworks.key_jit_caches,
    resources.force_utf8,
    resources.limit_jobs,
)


class Prepared(NamedTuple):
    resolution: Resolution
    variables: Variables  # complete only if the resolution's report is ok
    facts: Facts | None

    def require_working(self) -> Facts:
        self.resolution.require_working()
        assert self.facts
        return self.facts

    def account(self) -> str:
        """What was chosen and what that has changed, for people."""
        lines = self.resolution.answer["remarks"].split("\n") + self.variables.describe_changes()
        return "\n".join(f"cukeel: {line}" for line in lines)


def prepare(request: Request) -> Prepared:
    variables = Variables(os.environ)
    cmake.drop_dead_temporary_folder(variables)
    outer = nesting.OuterRun(variables, request)
    resolution = resolver.resolve("environment", request, variables)
    if outer.gives_way_to(resolution.answer["torch_cuda"]):
        resolution = resolver.resolve("environment", request, variables)
    report, answer = resolution.report, resolution.answer
    if not report.ok:
        return Prepared(resolution, variables, None)

    guessed = outer.is_default(report.architectures_origin) and not report.gpus
    facts = Facts(report, guessed, **answer["toolkit"], **answer["facts"])
    try:
        for step in STEPS:
            step(variables, facts)
        outer.leave_marks(answer["torch_cuda"])
    except Refusal as refusal:
        resolution.report = replace(report, ok=False, findings=[refusal.finding, *report.findings])
        resolution.summary += f"\nerror {refusal}"
    return Prepared(resolution, variables, facts)
