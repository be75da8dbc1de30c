"""Make a skill that selects among others, its primitives, by which knows the situation best."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from ...controller.skill.copies import discard_draft, drafted
from ...controller.skill.file import SkillFile
from ...controller.skill.primitives import as_primitive
from ...controller.tasks.declaration import under


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill", metavar="NEW", type=Path, help="the skill to make")
    parser.add_argument(
        "parts", metavar="SKILL", type=Path, nargs="+", help="a primitive, named after its file"
    )


def run(args: argparse.Namespace) -> None:
    path, names = args.skill, [part.stem for part in args.parts]
    if path.exists():
        raise FileExistsError(f"{path} exists already; name the new skill first, then its parts")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"two primitives would be named {repeated[0]}; rename one file")
    with ExitStack() as opened:
        parts = [opened.enter_context(SkillFile(part)) for part in args.parts]
        discard_draft(path)
        opened.callback(discard_draft, path)
        with drafted(path, parts[0].contents()) as skill:
            for name, part in zip(names, parts, strict=True):
                with under(part.path):
                    skill.merge(as_primitive(skill.contents(), part.contents(), name), part.pages)
    print(f"{path} has {len(skill.lessons())} lessons, in the primitives {', '.join(names)}")
