"""Tarry as ITT's collector, and as its client."""
import pytest

from itt_checks import check_emitter
from records import calls_by_path
from support import PREFIX, PROGRAMS, ROOT


def test_tasks_metadata_and_relations(work):
    check_emitter(work, work.build("itt/emitter.c", f"-I{PROGRAMS / 'itt/client'}", f"-I{ROOT}", linked=False))


def test_onetbb_flow_graph(work):
    program = work.build("itt/tbb_graph.cpp", "-DTBB_USE_PROFILING_TOOLS=1", "-ltbb", linked=False)
    assert work.run("tarry", "run", "--itt", program).stdout == "110 100\n"
    result = work.json("graph")
    demo, small = result["graphs"]
    assert (demo["name"], demo["bottleneck_name"], demo["unreleased_waits"], small["instances"]) == (
        "demo", "slow", 0, 3)

    nodes = {node["name"]: node for node in result["nodes"] if node["graph"] == 1}
    assert {name: (node["type"], node["executions"]) for name, node in nodes.items()} == {
        "source": ("input_node", 11), "queue_node 2": ("queue_node", 0), "slow": ("function_node", 10),
        "twice": ("composite_node", 20), "first": ("function_node", 10), "second": ("function_node", 10),
        "hidden": ("function_node", 0), "offload": ("async_node", 10), "join": ("join_node (queueing)", 0),
        "sink": ("function_node", 10)}
    assert {name for name, node in nodes.items() if node["composite"]} == {"first", "second", "hidden"}
    assert (nodes["offload"]["puts"], nodes["offload"]["waits"], nodes["slow"]["peak"]) == (10, 10, 1)
    assert nodes["slow"]["seconds"] > 0.299
    assert nodes["slow"]["function"] == "run_graph()"

    ports = {port["port"]: port["name"] for port in result["ports"] if port["graph"] == 1}
    edges = [(edge["from_name"], edge["to_name"], ports[edge["input"]], edge["removed"]) for edge in result["edges"]]
    assert edges == [
        ("first", "second", "0", 0), ("source", "queue_node 2", "0", 0), ("queue_node 2", "slow", "0", 0),
        ("slow", "first", "0", 0), ("slow", "offload", "0", 0), ("slow", "hidden", "0", 1),
        ("second", "join", "0", 0), ("offload", "join", "1", 0), ("join", "sink", "0", 0)]
    assert any(path.endswith("tbb_parallel_for") for path in calls_by_path(work))


@pytest.fixture
def forward(work, built):
    def run(case, collector):
        return work.run(built("regions/regions.c"), case,
                        env={"TARRY_ITT_FORWARD": "1", "INTEL_LIBITTNOTIFY64": str(collector)})
    return run


def build_collector(built, *flags):
    return built("itt/collector.c", "-shared", "-fPIC", f"-I{ROOT}", *flags, linked=False)


def test_forwarding(work, built, forward):
    assert forward("arguments", build_collector(built, "-DTABLE")).stdout.splitlines() == [
        "domain Tarry", "begin with arguments", "int -7", f"int64 {2**40}", "double 0.25", 'string a "b"', "end",
        "begin plain", "marker marker", "begin overlapped span", "end overlapped", "end"]
    assert calls_by_path(work)["with arguments"] == 1


def test_forwarding_to_a_collector_of_plain_functions_keeps_errno(built, forward):
    assert forward("device", build_collector(built)).stdout.splitlines() == [
        "domain Tarry", *["begin kernel", "begin other", "end", "end"] * 3, "0"]


@pytest.mark.parametrize("collector, cause", [
    ("", "names no collector"), ("/no/such.so", "/no/such.so"), ("libm.so.6", "does not take tasks"),
    (PREFIX / "lib/libtarry-itt.so", "Tarry's own")])
def test_forwarding_with_no_collector_costs_one_line(work, forward, collector, cause):
    [warning] = forward("many_children", collector).stderr.splitlines()
    assert cause in warning
    assert calls_by_path(work)["parent/child"] == 20
