"""Flow graphs and `tarry graph`."""
import csv
import json
import signal

import pytest

from records import calls_by_path, change_record
from support import PROGRAMS, ROOT

GRAPH, NODE, PORT, EDGE = range(0x300, 0x304)


@pytest.fixture
def case(work, built):
    """Runs one case of graphs.c; returns the JSON of `tarry graph`, and its nodes by name."""
    def run(name, **options):
        work.run(built("flow/graphs.c"), name, **options)
        result = work.json("graph")
        return result, {node["name"]: node for node in result["nodes"]}
    return run


def drawn(work):
    """The drawing as Graphviz itself lays it out."""
    (work.path / "graph.dot").write_text(work.run("tarry", "graph", "--dot").stdout)
    result = work.run("dot", "-Tjson", "graph.dot")
    assert not result.stderr
    return json.loads(result.stdout)


def lines_of(shape):
    return [step["text"] for step in shape["_ldraw_"] if step["op"] == "T"]


def test_structure(work, case):
    result, nodes = case("structure")
    assert [graph["name"] for graph in result["graphs"]] == ["shapes"]
    assert {name: node["executions"] for name, node in nodes.items()} == {
        "source": 0, "a": 3, "b": 4, "function 4": 5, "inner": 3, "outer": 7}
    assert nodes["source"]["puts"] == 2
    assert [nodes[name]["composite"] for name in ("a", "inner", "b", "outer")] == [5, 6, 6, None]
    assert {(edge["from_name"], edge["to_name"]): (edge["made"], edge["removed"]) for edge in result["edges"]} == {
        ("source", "a"): (1, 0), ("a", "b"): (2, 1), ("b", "function 4"): (1, 0), ("source", "function 4"): (1, 1)}
    ports = {port["port"]: port for port in result["ports"]}
    entry = ports[result["edges"][0]["input"]]
    assert (entry["name"], ports[ports[entry["alias_of"]]["alias_of"]]["node"]) == ("entry", nodes["a"]["node"])
    assert "made here" in (PROGRAMS / "flow/graphs.c").read_text().split("\n")[nodes["a"]["line"] - 1]
    assert calls_by_path(work) == {"a": 3, "b": 4, "function 4": 5, "source (put)": 2}

    rows = csv.DictReader(work.run("tarry", "graph", "--csv", "--sort", "calls").stdout.splitlines())
    assert [row["executions"] for row in rows] == ["7", "5", "4", "3", "3", "0"]
    assert "6 nodes, 3 edges (and 1 removed)" in work.run("tarry", "graph").stdout


def test_drawing(work, case):
    case("structure")
    drawing = drawn(work)
    names = [lines_of(shape)[0] for shape in drawing["objects"]]
    members = {name: {names[i] for i in shape["nodes"]}
               for name, shape in zip(names, drawing["objects"]) if "nodes" in shape}
    assert members == {"shapes": {"source", "a", "b", "function 4"}, "outer": {"a", "b"}, "inner": {"a"}}
    assert {(names[edge["tail"]], names[edge["head"]]): edge["style"] for edge in drawing["edges"]} == {
        ("source", "a"): "solid", ("a", "b"): "solid", ("b", "function 4"): "solid", ("source", "function 4"): "dashed"}


def test_names_stay_text(work, case):
    case("odd_names")
    drawing = drawn(work)
    assert [lines_of(shape)[0] for shape in drawing["objects"]] == [
        '"]; x -> y [\\', 'a "b" \\N &lt; <i>', r"=1+1\n\x1b[2J\xff"]
    assert len(drawing["edges"]) == 1
    assert "\033" not in work.run("tarry", "graph").stdout
    assert "'=1+1" in work.run("tarry", "graph", "--csv").stdout


def test_bottleneck_is_not_the_node_with_the_most_time(work, case):
    result, nodes = case("bottleneck")
    wide, serial = nodes["wide"], nodes["serial"]
    assert (wide["executions"], wide["peak"], serial["peak"], serial["concurrency"]) == (6, 6, 1, 1)
    assert 0.099 < wide["busy_seconds"] < serial["seconds"]
    assert wide["concurrency"] == pytest.approx(wide["seconds"] / wide["busy_seconds"])
    assert wide["seconds"] > 0.59
    assert serial["load"] == pytest.approx(1)
    assert result["graphs"][0]["bottleneck_name"] == "serial"
    assert "Bottleneck: serial (graphs.c:" in work.run("tarry", "graph").stdout
    assert [node["name"] for node in work.json("graph", "--name", "wid", "--group", "flow")["nodes"]] == ["wide"]


def test_waits(work, case):
    result, nodes = case("waits")
    [graph] = result["graphs"]
    assert (nodes["offload"]["waits"], nodes["offload"]["unreleased_waits"]) == (2, 0)
    assert 0.299 < nodes["offload"]["wait_seconds"] <= graph["seconds"]
    assert (graph["waits"], graph["unreleased_waits"]) == (1, 1)
    assert graph["bottleneck_name"] == "offload"
    assert "Not released: 1 wait of the graph" in work.run("tarry", "graph").stdout


def test_body_inside_itself_counts_its_time_once(case):
    result, nodes = case("nested")
    assert (nodes["recursive"]["executions"], nodes["recursive"]["peak"]) == (3, 1)
    assert nodes["recursive"]["seconds"] == pytest.approx(result["graphs"][0]["seconds"])


def test_graphs_of_one_shape_add_up(case):
    result, _ = case("repeated")
    assert [(graph["name"], graph["instances"]) for graph in result["graphs"]] == [("unnamed 1", 3), ("unnamed 2", 1)]
    assert [node["executions"] for node in result["nodes"] if node["name"] == "from"] == [6, 2]


def test_ranks_add_up(work, built):
    work.mpirun(3, built("flow/graphs.c"), "structure")
    assert work.json("graph")["graphs"][0]["instances"] == 3
    assert work.json("graph", "--rank", "1-2")["graphs"][0]["instances"] == 2
    work.run("tarry", "merge", "-o", "all.tarry")
    assert work.json("graph", "all.tarry") == work.json("graph")


def test_sigkill(case):
    result, nodes = case("killed", status=-signal.SIGKILL, env={"TARRY_STORAGE": "mapped"})
    assert [(nodes[name]["executions"], nodes[name]["running"]) for name in ("done", "stuck")] == [(7, 0), (1, 1)]
    assert nodes["stuck"]["seconds"] > 0.019
    assert result["graphs"][0]["bottleneck_name"] == "stuck"


def test_fork(case):
    result, nodes = case("forked")
    assert (result["graphs"][0]["instances"], nodes["node"]["executions"], nodes["node"]["running"]) == (2, 13, 0)


def test_reset_and_pause(case):
    _, nodes = case("reset_and_pause")
    assert (nodes["node"]["executions"], nodes["node"]["waits"]) == (2, 0)


def test_misuse_is_harmless(work, built):
    warnings = work.run(built("flow/graphs.c"), "misuse").stderr
    assert "from an output to an input" in warnings and "cannot hold itself" in warnings
    result = work.json("graph")
    assert (len(result["nodes"]), result["edges"], result["graphs"][0]["bottleneck_name"]) == (2, [], None)


def test_limit(work, built):
    result = work.run(built("flow/graphs.c"), "too_large")
    assert int(result.stdout) == 2**20 - 2
    assert result.stderr.count("the limit") == 1
    assert "1 node, 0 edges" in work.run("tarry", "graph").stdout


@pytest.mark.parametrize("kind, offset, value, fault", [
    (GRAPH, 8, 10**6, "bad flow graph"), (NODE, 8, 2, "bad flow-graph node"), (NODE, 8, 0, "bad flow-graph node"),
    (NODE, 20, 10**6, "bad flow-graph node"), (NODE, 12, 99, "bad composite"), (NODE, 12, 1, "over 64 deep"),
    (PORT, 8, 99, "bad flow-graph port"), (PORT, 12, 2, "bad flow-graph port"), (PORT, 20, 1, "bad flow-graph port"),
    (PORT, 4, NODE, "bad flow-graph node"), (EDGE, 8, 99, "bad flow-graph edge"), (EDGE, 8, 1, "bad flow-graph edge"),
    (EDGE, 20, 5, "bad flow-graph edge")])
def test_bad_records(work, built, kind, offset, value, fault):
    work.run(built("flow/graphs.c"), "structure")
    path = change_record(work, kind, offset, "<I", value)
    result = work.run("tarry", "graph", status=2)
    assert path.name in result.stderr and fault in result.stderr


def test_run_with_no_graph(work, built):
    work.run(built("pipelines/stages.c"), "ring")
    assert "no flow graph" in work.run("tarry", "graph").stdout
    assert work.json("graph")["graphs"] == []
    assert "--dot" in work.run("tarry", "graph", "--dot", "--json", status=2).stderr


def test_example(work):
    work.run(work.build(ROOT / "examples/flow_graph.c"))
    assert {node["name"]: node["executions"] for node in work.json("graph")["nodes"]} == dict.fromkeys(
        ["read", "decode", "encode", "write"], 60)
