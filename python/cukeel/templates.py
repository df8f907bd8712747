"""The projects that `cukeel new` starts.

A template is a folder of templates/ with a template.json, which gives its summary and names the
folders of templates/parts/ that it shares with others. Files of one name are joined in that order.
"""

import json
import os
import re
from pathlib import Path

from . import files
from .errors import Error
from .findings import Finding, Refusal

MANIFEST, RESERVED_NAMES = "template.json", "reserved-names.txt"


class Template:
    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            self.summary, self.format = manifest["summary"], manifest["format"]
            self.folders = [folder, *(folder.with_name("parts") / it for it in manifest["parts"])]
        except (ValueError, KeyError, TypeError) as error:
            raise Error(f"{folder / MANIFEST} is no template's manifest: {error!r}") from None

    def project_name(self, text: str) -> str:
        """Makes of `text` a name that is valid in CMake, C++ and Python."""
        name = "_".join(re.findall("[a-z0-9]+", text.lower()))
        if not (text.isascii() and text.isprintable() and 0 < len(name) <= 100):
            evidence = (
                f"No identifier can be made of '{text}'. That takes ASCII text with a letter or a "
                "digit, of at most 100 characters."
            )
            fix = "Name another folder, or give the project a name of its own with --name."
            raise Refusal(Finding.of("error", "invalid-setting", evidence, fix))
        lists = (path.read_text("utf-8") for f in self.folders for path in f.glob(RESERVED_NAMES))
        reserved = re.sub("#.*", "", "\n".join(lists)).split()
        return f"my_{name}" if name[0].isdigit() or name in reserved else name

    def render(self, name: str) -> dict[str, str]:
        """The text of each file by its relative path, starting with CMakeLists.txt."""
        replacements = {
            "my_project": name,
            "@CUKEEL_VERSION@": ".".join(files.version().split(".")[:2]),
            "@CUKEEL_LOCATION@": re.sub(r'[\\"$]', r"\\\g<0>", files.root().as_posix()),
        }
        first_line = f"# Started from cukeel's template {self.name}, format {self.format}.\n"
        project = {"CMakeLists.txt": first_line}
        for folder in self.folders:
            for source in filter(Path.is_file, folder.rglob("*")):
                path = source.relative_to(folder).as_posix().replace("my_project", name)
                # pip compiles every Python file that it installs.
                if path not in (MANIFEST, RESERVED_NAMES) and "__pycache__" not in path:
                    text = os.fsdecode(source.read_bytes())
                    for placeholder, value in replacements.items():
                        text = text.replace(placeholder, value)
                    project[path] = project.get(path, "") + text
        return project


def available() -> dict[str, Template]:
    manifests = sorted(files.root().glob(f"templates/*/{MANIFEST}"))
    return {path.parent.name: Template(path.parent) for path in manifests}
