"""What the collector must make of programs/itt/emitter.c, whichever ITT client that is built with."""
import json

from records import call_paths, calls_by_path


def check_emitter(work, program):
    work.run("tarry", "run", "--itt", "--trace", "--no-sample", program)
    paths = calls_by_path(work)
    [by_address] = [path for path in paths if path.startswith("work_later")]
    assert {path: calls for path, calls in paths.items() if calls} == {
        "outer": 1, "outer/inner": 3, "outer/marker": 1, "outer/transfer": 2, "outer/by parent id": 1,
        "outer/by relation": 1, "last": 1, by_address: 1, "event": 2, "event (span)": 1, "frame": 4}
    assert call_paths(work)["outer"]["owner"] == "application"

    profile = work.exported()
    assert profile.rows["outer"].group == "my.domain"
    assert profile.metadata["outer: file"] == "a.png"
    assert profile.metadata["build"] == "release"
    events = {}
    for path in work.path.glob("exported/profile.*"):
        for name, event in work.exported(path.name).events.items():
            events[name] = (event.count, event.min, event.max)
    assert events == {
        "inner: size": (3, 1, 3), "outer: pair[0]": (1, 0.5, 0.5), "outer: pair[1]": (1, 1.5, 1.5),
        "my.domain: queue": (3, 10, 15), "Relation: outer is the parent of by relation": (1, 1, 1),
        "Relation: last depends on by relation": (1, 1, 1), "Relation: outer depends on (unknown task)": (1, 1, 1)}

    trace = json.loads(work.run("tarry", "export", "--format", "perfetto").stdout)["traceEvents"]
    assert [event["args"] for event in trace if event["name"] in ("inner", "outer")] == [
        {"size": 1}, {"size": 2}, {"size": 3}, {"pair[0]": 0.5, "pair[1]": 1.5, "file": "a.png"}]
    assert any("worker" in event["args"]["name"] for event in trace if event["name"] == "thread_name")
    assert [(row["pipeline"], row["frames"]) for row in work.json("frames")["pipelines"]] == [("my.domain", 4)]
