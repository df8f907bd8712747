"""Reads what cukeel's CMake files define and use."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

WHOLE_LAYERS = ("support", "os", "cache", "findings")
COMMENT = re.compile(r"#\[(=*)\[.*?\]\1\]|(?:^| )#(?: [^\n]*)?$", re.S | re.M)
FUNCTION = re.compile(
    r"^ *(?:function|macro)\(\s*(\w+)(.*?)^ *end(?:function|macro)\(", re.S | re.M
)


def layers_in(page):
    """The folders in the table of the architecture page, lowest first."""
    table = page.split("## The layers")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (`.*?) \|", table, re.M)
    return [folder for row in rows for folder in re.findall(r"`([a-z/]+)`", row)]


@dataclass
class Module:
    name: str  # as _cukeel_use spells it
    text: str

    @cached_property
    def code(self):
        return COMMENT.sub("", self.text)

    @property
    def folder(self):
        """The layer's folder, without detail/ and scripts/."""
        return re.sub(r"/(detail|scripts)(/.*)?$", "", self.name.rpartition("/")[0])

    @property
    def is_private(self):
        return self.folder != self.name.rpartition("/")[0]

    @property
    def is_copied(self):
        """Whether copies of it run where cukeel is not loaded."""
        return "may use nothing else of cukeel" in " ".join(self.text.replace("#", "").split())

    @cached_property
    def structs(self):
        found = re.findall(r"_cukeel_define_struct\(([\w\s]+)\)", self.code)
        return {words[0]: set(words[1:]) for words in map(str.split, found)}

    @cached_property
    def functions(self):
        return dict(FUNCTION.findall(self.code))

    @cached_property
    def mentions(self):
        """The functions that it calls or registers, and the kinds of record that it makes."""
        return {
            *re.findall(r"\b_cukeel_\w+", self.code),
            *re.findall(r"^ *(cukeel_\w+)\(", self.code, re.M),
            *re.findall(r"_cukeel_new\(\s*\S+\s+(\w+)", self.code),
        }

    @cached_property
    def includes(self):
        return set(" ".join(re.findall(r"_cukeel_use\(([^)]+)\)", self.code)).split())


def read(repo: Path):
    """Gives the modules, and the ways in that lie above them all, whose names start with ../."""
    root = repo / "modules"
    paths = {str(path.relative_to(root)): path for path in root.glob("*/**/*.cmake")}
    for pattern in ("cmake/**/*.cmake", "kernels/**/*.txt"):
        paths |= {f"../{path.relative_to(repo)}": path for path in repo.glob(pattern)}
    return [
        Module(name.removesuffix(".cmake"), path.read_text("utf-8"))
        for name, path in sorted(paths.items())
    ]


def names_to_include(module, modules):
    """Nearly every file uses much of the lowest layers, so each of those has one name."""
    names = needs(module, modules)
    layers = {name: name.partition("/")[0] for name in names}
    return {
        layers[name] if layers[name] in WHOLE_LAYERS and layers[name] != module.folder else name
        for name in names
    }


def needs(module, modules):
    """Gives the modules that define what this one mentions. A project has the public commands."""
    wanted = module.mentions - {*module.functions, *module.structs}
    above = module.name.startswith("../")
    return {
        other.name
        for other in modules
        if wanted & {*other.functions, *other.structs}
        and not other.name.startswith("../")
        and not (other.is_copied and "/scripts/" in other.name)
        and not (above and other.folder == "commands")
    }


def unloaded_calls(modules):
    """A name that only some function includes is not loaded for the file's other functions."""
    for module in modules:
        on_top = " ".join(re.findall(r"^_cukeel_use\(([^)]+)\)", module.code, re.M)).split()
        for function, body in module.functions.items():
            part = Module(module.name, body)
            for name in names_to_include(part, modules) - {*on_top, *part.includes, module.name}:
                yield f"{function} of {module.name} needs {name}"


def trespasses(modules, layers):
    by_name = {module.name: module for module in modules}
    for module in modules:
        for other in map(by_name.get, sorted(needs(module, modules))):
            if other.is_private and other.folder != module.folder:
                yield f"{module.name} uses {other.name}, which is private to {other.folder}"
            if module.folder in layers[: layers.index(other.folder)]:
                yield f"{module.name} uses {other.name}, of a higher layer"


def unknown_fields(modules):
    """A loaded record is a set of variables, and CMake reads one that is missing as empty."""
    structs = {name: fields for module in modules for name, fields in module.structs.items()}
    any_field = set().union(*structs.values())
    picking = r"_cukeel_(?:pick|recall_choice)\(([\w.]+)([^)]+)\)"
    for module in modules:
        for function, body in module.functions.items():
            never_a_callers = ("record", "choice", "toolkit", "kept")
            known = {record: set() for record in never_a_callers}
            for record, fields in re.findall(picking, body):
                known[record] = known.get(record, set()) | set(fields.split())
            for record in " ".join(re.findall(r"_cukeel_load\(([^)]+)\)", body)).split():
                fields = structs.get(record.rpartition(".")[2], any_field)
                known[record] = known.get(record, set()) | fields
            loaded = {f"{record}.{field}" for record in known for field in known[record]}

            code = re.sub(rf"{picking}|(_cukeel_get\(\S+ \S+) \S+", r"\3", body)  # less the paths
            name = rf"(?:{'|'.join(map(re.escape, known))})(?:\.[a-z_0-9]+)+"
            read = set(re.findall(rf"(?<![\w./\"-]){name}", code))
            results = set(re.findall(rf"(?:(?<!if)\(|COMPARE .* )({name})", code))
            for variable in sorted(read - loaded - results):
                yield f"{function} of {module.name} reads {variable}"
