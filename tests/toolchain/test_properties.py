"""Seeded property tests of the three parsers, each against a model written here."""

import random

import pytest

SEEDS = [1, 2, 3]
CASES = 300


def literal(text):
    """CMake's bracket argument would turn a carriage return before a newline into nothing."""
    for special in '\\"$':
        text = text.replace(special, f"\\{special}")
    return '"' + text.replace("\r", "\\r").replace("\n", "\\n") + '"'


def spell_architecture(rng, number, suffix, real, virtual):
    name, dotted = f"{number}{suffix}", f"{number // 10}.{number % 10}{suffix}"
    if real and virtual:
        forms = [name, f"{dotted}+PTX", f"sm_{name}+PTX", f"{dotted} + ptx"]
    elif real:
        forms = [f"{name}-real", dotted, f"sm_{name}", f"sm{name}"]
    else:
        forms = [f"{name}-virtual", f"compute_{name}"]
    return "".join(rng.choice([c.lower(), c.upper()]) for c in rng.choice(forms))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_architecture_is_dropped_or_changed_by_its_spelling(machine, seed):
    rng = random.Random(seed)
    code, expected = [], []
    for _ in range(CASES):
        wanted, words = {}, []
        for _ in range(rng.randint(1, 6)):
            key = rng.choice([52, 75, 86, 90, 100, 103, 121]), rng.choice(["", "", "a", "f"])
            kinds = rng.choice([{"real"}, {"virtual"}, {"real", "virtual"}])
            wanted.setdefault(key, set()).update(kinds)
            words.append(spell_architecture(rng, *key, "real" in kinds, "virtual" in kinds))
        text = "".join(
            word + rng.choice([";", ",", " ", "; ", " , ", "\t", ";;"]) for word in words
        )
        text = rng.choice(["{}", '"{}"', "'{}'\r", "[{}]", " {}"]).format(text)
        code.append(
            "_cukeel_new(owner outcome)\n"
            f"_cukeel_parse_architectures(a ${{owner}} x {literal(text)})"
            '\n_cukeel_merge_architectures(a "${a}")\n_cukeel_get(errors ${owner} findings)\n'
            'message("${a}${errors}")'
        )
        entries = [
            f"{number}{suffix}" + ("" if len(kinds) == 2 else f"-{min(kinds)}")
            for (number, suffix), kinds in sorted(wanted.items())
        ]
        expected.append(";".join(entries))
    assert machine.evaluate("\n".join(code)) == expected


def test_what_is_no_architecture_is_an_error(machine):
    words = ["8", "8.", "8.60", "sm_", "086", "90b", "90-fake", "8.6+", "1000", "gfx90a", "$", ","]
    code = [
        f"_cukeel_new(owner outcome)\n_cukeel_parse_architectures(a ${{owner}} x {literal(word)})\n"
        '_cukeel_findings(errors ${owner} error)\nlist(LENGTH errors n)\nmessage("${a}${n}")'
        for word in words
    ]
    assert machine.evaluate("\n".join(code)) == ["1"] * len(words)


@pytest.mark.parametrize("seed", SEEDS)
def test_version_ranges(machine, seed):
    rng = random.Random(seed)

    def version(parts):
        return (rng.randint(11, 14), rng.choice([0, 1, 4, 9, 10]), rng.choice([0, 88, 131]))[:parts]

    def spell(numbers):
        return ".".join(map(str, numbers))

    code, expected = [], []
    for _ in range(CASES):
        low, high, found = version(rng.randint(1, 3)), version(rng.randint(1, 3)), version(3)
        above, below = found[: len(low)] >= low, found[: len(high)] < high
        forms = {
            "{low}": found[: len(low)] == low,
            "=={low}.*": found[: len(low)] == low,
            "{low}...": above,
            "{low}+": above,
            "{low}...{high}": above and found[: len(high)] <= high,
            "{low}...<{high}": above and below,
            " >= {low}, < {high}\r": above and below,
            ">={low} <{high}": above and below,
            "<{high}": below,
        }
        form = rng.choice(list(forms))
        text = form.format(low=spell(low), high=spell(high))
        code.append(
            f"_cukeel_parse_version_range(range {literal(text)})\n"
            f'_cukeel_version_in_range(inside {spell(found)} "${{range}}")\n'
            "if(range)\nmessage(${inside})\nendif()"
        )
        expected.append(str(forms[form]).upper())
    assert machine.evaluate("\n".join(code)) == expected


def test_what_is_no_version_range_is_rejected(machine):
    texts = ["twelve", "12..13", "...", "12.4.1.1", "12,x", "<", "12.4...<", "/usr/local/cuda"]
    code = [
        f'_cukeel_parse_version_range(r {literal(text)})\nmessage("[${{r}}]")' for text in texts
    ]
    assert machine.evaluate("\n".join(code)) == ["[]"] * len(texts)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_value_is_repaired_exactly_when_one_reading_names_a_toolkit(machine, seed):
    rng = random.Random(seed)
    roots = [machine.folder / name for name in ("cuda-12.4", "my cuda", "cüda [13]")]
    subfolders = ["", "/", "/bin", "/bin/nvcc", "/lib64/", "/include", "/lib64/stubs"]
    for root in roots:
        for folder in ("bin", "include", "lib64/stubs"):
            (root / folder).mkdir(parents=True)
        (root / "bin/nvcc").touch()

    def spell(root):
        home = rng.choice([str(machine.folder), "~", "$HOME"])
        return f"{home}/{root.name}{rng.choice(subfolders)}"

    code, expected = [], []
    for _ in range(CASES):
        named = [rng.choice(roots) for _ in range(rng.choice([0, 1, 1, 1, 2]))]
        noise = rng.sample(["", "/opt/gone", "/etc", f"{roots[0]}/gone"], rng.randint(0, 2))
        entries = [*map(spell, named), *noise]
        rng.shuffle(entries)
        text = rng.choice(":;").join(entries)
        text = rng.choice(["{}", '"{}"', "'{}'", " {} ", "{}\r", "{}\r\n"]).format(text)
        code.append(
            f"_cukeel_read_toolkit_value(reading {literal(text)})\n"
            'list(SORT reading.nvccs)\nmessage("=${reading.nvccs}")'
        )
        expected.append("=" + ";".join(sorted({f"{root}/bin/nvcc" for root in named})))
    assert machine.evaluate("\n".join(code)) == expected
