"""Check that this computer and its robot are ready, without moving the robot.

Give it the options that you give `pacenote robot`. It exits 1 if it finds a problem.
"""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from ...controller.supervisor.settings import Settings
from ..checkup import examine
from .options import add_json
from .robot_options import add_settings, given_settings


def configure(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    defaults = {"skill": Path("new.skill"), "driver": ""}
    findings = []
    for finding in examine(Settings(**defaults | given_settings(args))):
        findings.append(finding)
        if not args.json:
            print(f"{finding.level:8}{finding.check:7}{finding.text}", flush=True)
            if finding.fix:
                print(f"{'':15}Fix: {finding.fix}", flush=True)
    ready = all(finding.level != "problem" for finding in findings)
    if args.json:
        print(json.dumps({"ready": ready, "findings": [*map(asdict, findings)]}))
    if not ready:
        sys.exit(1)
