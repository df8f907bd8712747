"""examples/propagate, as its user meets it. CUKEEL_PROPAGATE names the built program."""

import gzip
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

SAMPLE = Path(__file__).resolve().parents[2] / "examples" / "propagate" / "links.csv"
EDGES = [(1, 2, 1.5), (1, 3, 0.5), (2, 3, 1.0), (3, 1, 2.0), (3, 4, 2.0), (1, 2, 1.0)]
LOWER = [(2, 1, 3.0), (3, 1, 1.0), (3, 3, 2.0), (4, 3, 0.5)]
BANNER = "%%MatrixMarket matrix coordinate"


def run(*arguments):
    command = [os.environ["CUKEEL_PROPAGATE"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def propagate(tmp_path):
    def on_file(content, *options, name="graph.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return run(path, "--top", 10**6, *options)

    return on_file


def lines(template, edges=EDGES):
    return "".join(template.format(*edge) for edge in edges)


def unweighted(edges):
    return [(source, target, 1) for source, target, _ in edges]


def mirrored(edges):
    return edges + [
        (target, source, weight) for source, target, weight in edges if source != target
    ]


def expected_walk(edges, steps=3, start=None):
    labels = sorted({node for edge in edges for node in edge[:2]})
    moves = np.zeros((len(labels), len(labels)))
    for source, target, weight in edges:
        moves[labels.index(source), labels.index(target)] += abs(weight)
    moves += np.diag(moves.sum(axis=1) == 0)
    moves /= moves.sum(axis=1, keepdims=True)
    shares = np.array([start in (None, label) for label in labels], float)
    shares = shares / shares.sum() @ np.linalg.matrix_power(moves, steps)
    return pytest.approx(dict(zip(labels, shares, strict=True)), rel=1e-5, abs=1e-12)


def walks(done):
    assert (done.returncode, done.stderr) == (0, "")
    return [
        {int(node): float(share) for node, share in re.findall(r"  node (\d+) +(\S+)", block)}
        for block in done.stdout.split("After")[1:]
    ]


@pytest.mark.parametrize(
    "content",
    [
        lines("{} {} {}\n"),
        lines("{}\t{}\t{}\r\n"),
        lines("{},{},{}\r"),
        lines("{}, {}, {}\n").rstrip(),
        lines('"{}";"{}";"{}";\n;;;\n'),
        lines("  {}   {} \t{}  # an edge, weighted\n\n"),
        lines("{:.18e} {:.18e} {:.18e}\n"),
        "\ufeff# Nodes: 4\n% Edges: 6\n// note\n" + lines("{} {} {}\n"),
        "Node A,Node B,Link strength\n" + lines("{},{},{}\n"),
        "from,to,cost\n" + lines("{},{},{}\n"),
        "source\ttarget\tnote\tlabel\tweight\n" + lines("{}\t{}\t\tworks with\t{}\n"),
        "source,target,label,weight,note\n" + lines('{},{},"C# dev, 7",{},\n'),
        lines("{} {} {{'colour': 'red', 'weight': {}}}\n"),
        ",Weight,Target,Source,Label\n" + lines("7,{2},{1},{0},x\n"),
        f"{BANNER} real general\n%\n\n4 4 6\n" + lines("{} {} {}\n"),
        "\ufeff%matrixmarket MATRIX Coordinate Real General\r\n4\t4\t6\r\n"
        + lines("{} {} -{}\r\n"),
    ],
)
def test_spellings_of_one_graph(propagate, content):
    assert walks(propagate(content)) == [expected_walk(EDGES)]


@pytest.mark.parametrize(
    ("content", "edges"),
    [
        (lines("{} {}\n"), unweighted(EDGES)),
        (lines("{} {} {{}}\n"), unweighted(EDGES)),
        (f"0 {2**63 - 1}\n{2**63 - 2} 0\n", [(0, 2**63 - 1, 1), (2**63 - 2, 0, 1)]),
        (f"{BANNER} pattern general\n4 4 6\n" + lines("{} {}\n"), unweighted(EDGES)),
        (f"{BANNER} real symmetric\n4 4 4\n" + lines("{} {} {}\n", LOWER), mirrored(LOWER)),
        (f"{BANNER} real symmetric\n4 4 4\n" + lines("{1} {0} {2}\n", LOWER), mirrored(LOWER)),
        (
            f"{BANNER} pattern symmetric\n4 4 4\n" + lines("{} {}\n", LOWER),
            mirrored(unweighted(LOWER)),
        ),
        (f"{BANNER} integer general\n3 3 1\n1 2 0\n", [(1, 1, 1), (2, 2, 1), (3, 3, 1)]),
    ],
)
def test_kinds_of_graph(propagate, content, edges):
    assert walks(propagate(content)) == [expected_walk(edges)]


@pytest.mark.parametrize("device", [[], ["--cpu"]], ids=["best device", "cpu"])
def test_several_walks_on_a_graph_with_hubs(propagate, device):
    rng = np.random.default_rng(0)
    ends = (400 * rng.random((2, 6000)) ** 3).astype(int).tolist()
    edges = list(zip(*ends, rng.random(6000).tolist(), strict=True))
    options = ["--undirected", "--steps", 4, "--from", 0, "--from", 17, *device]
    expected = [expected_walk(mirrored(edges), 4, start) for start in (0, 17)]
    assert walks(propagate(lines("{},{},{}\n", edges), *options)) == expected


def test_columns_of_unknown_meaning_are_left_out_with_a_note(propagate):
    done = propagate("source,target,year,strength\n" + lines("{},{},1999,{}\n"))
    assert "no column is named weight" in done.stderr
    assert done.stdout == propagate(lines("{},{}\n")).stdout


def test_the_sample():
    done = run(SAMPLE, "--from", 10, "--steps", 1, "--top", 2)
    assert done.stdout.startswith("5 nodes, 7 edges, on the ")
    assert walks(done) == [{20: 0.75, 30: 0.25}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: the file has no edges"),
        ("# a\nsource,target\n", "line 2: the file has a header but no edges"),
        ("1 2\r\n\r\n# c\r\n3\r\n", "line 4: the target is missing"),
        ("1 2 1\n2 3\n", "line 2: the weight is missing"),
        ("1 2\n2 3 4\n", "line 2: there are 3 fields, but the first line has 2"),
        ("1,2,1\n1,,3\n", "line 2: the target is missing"),
        ("1,2,0,5\n", "line 1: expected a source, a target and perhaps a weight, but found 4"),
        ("1;2;0,5\n", "line 1: the weight '0,5' is not a finite number; write it without commas"),
        ("1 2 0,5\n", "line 1: the weight '0,5'"),
        ("1 2 5%\n", "line 1: the weight '5%'"),
        ("1 2 nan\n", "line 1: the weight 'nan' is not a finite number"),
        ("1,2\n#N/A,3\n", "line 2: the source '#N/A'"),
        ("1 x\n2 3\n", "line 1: the target 'x'"),
        ("ann bob\nbob cy\n", "line 2: the source 'bob'"),
        ("1 2\n-1 2\n", "line 2: the source '-1' is not a whole number from 0"),
        ("1 2.5\n", "line 1: the target '2.5' is not a whole number"),
        (f"1 {2**64}\n", f"line 1: the target '{2**64}' is not a whole number"),
        ("1 2 1e308\n1 3 1e308\n", "the weights out of node 1 add up to more than"),
        ("1 2\n".encode("utf-16"), "line 1: the file is UTF-16"),
        (gzip.compress(b"1 2\n", mtime=0), "line 1: the file is compressed"),
        (b"1 2\n\0", "line 2: there is a zero byte"),
        ("%%MatrixMarket matrix array real general\n1 1\n1\n", "line 1: the format is 'array'"),
        (f"\n{BANNER} complex general\n", "line 2: the values are 'complex'"),
        (f"{BANNER} real\n", "line 1: expected a banner such as"),
        (f"{BANNER} real lopsided\n", "line 1: the symmetry is 'lopsided'"),
        (f"{BANNER} real general\n", "line 1: the file ends before the line of rows"),
        (f"{BANNER} real general\n2 2\n", "line 2: expected rows, columns and entries"),
        (f"{BANNER} real general\n2 3 0\n", "line 2: the matrix is 2 x 3"),
        (f"{BANNER} real general\n2 2 2\n1 1 1\n", "line 3: the file ends after 1 of its 2"),
        (f"{BANNER} real general\n2 2 1\n1 1 1\n2 2 1\n", "line 4: there are more than the 1"),
        (f"{BANNER} real general\n2 2 1\n0 1 1\n", "line 3: the row '0' is not a whole number"),
        (f"{BANNER} real general\n2 2 1\n1 3 1\n", "line 3: the column '3' is not a whole number"),
        (f"{BANNER} real general\n2 2 1\n1 2\n", "line 3: expected a row, a column and a value"),
        (f"{BANNER} pattern symmetric\n2 2 2\n2 1\n1 2\n", "line 4: a symmetric matrix lists one"),
    ],
)
def test_malformed_file(propagate, content, message):
    done = propagate(content)
    assert done.returncode == 1
    assert message in done.stderr


def test_size_line_of_a_matrix_without_banner_is_not_taken_for_an_edge(propagate):
    done = propagate("2 2 1\n1 2 1\n", name="graph.mtx")
    assert done.returncode == 1
    assert "line 1: expected a banner" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "name a graph file"),
        ([SAMPLE, "--steps", "-1"], 2, "--steps needs a whole number"),
        ([SAMPLE, "--from"], 2, "--from needs a whole number"),
        ([SAMPLE, "--fast"], 2, "unexpected argument '--fast'"),
        ([SAMPLE, "--from", 5], 1, "the graph has no node 5"),
        ([SAMPLE.with_name("absent")], 1, "absent: No such file"),
        ([SAMPLE.parent], 1, "Is a directory"),
    ],
)
def test_bad_command(arguments, status, message):
    done = run(*arguments)
    assert done.returncode == status
    assert message in done.stderr


def test_a_symmetric_matrix_is_not_mirrored_twice(propagate):
    content = f"{BANNER} real symmetric\n4 4 4\n" + lines("{} {} {}\n", LOWER)
    assert walks(propagate(content, "--undirected")) == [expected_walk(mirrored(LOWER))]


def test_no_column_is_taken_for_the_weight_in_silence(propagate):
    assert "column 'timestamp'" in propagate("source,target,timestamp\n1,2,100\n").stdout
    assert "line 1: the weight comes before a node" in propagate("weight,u,v\n3,1,2\n").stderr
    empty_cell = "source\ttarget\tweight\tyear\n1\t2\t\t2020\n"
    assert "line 2: the weight is missing" in propagate(empty_cell).stderr
