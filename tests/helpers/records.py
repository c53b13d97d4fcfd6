"""Finds and changes the records of a native profile."""
import struct

from host_files import edit_images


def change_record(work, kind, offset, layout, value, index=0):
    """Stores a value in the index-th record of a kind in the folder's one image. Returns its file's path."""
    def change(image):
        position, used = struct.unpack_from("<IQ", image, 12)
        found = []
        while position < used:
            size, this_kind = struct.unpack_from("<II", image, position)
            found += [position] if this_kind == kind else []
            position += size
        struct.pack_into(layout, image, found[index] + offset, value)

    [path] = (work.path / "tarry-data").glob("*.tarry")
    edit_images(path, change)
    return path


def call_paths(work, *options):
    """The rows of `tarry tree` below the root, by their paths: "main/solve"."""
    paths, rows = {}, {}
    for row in work.json("tree", *options)["tree"]:
        paths[row["id"]] = [] if row["parent"] is None else [*paths[row["parent"]], row["name"]]
        rows["/".join(paths[row["id"]])] = row
    del rows[""]
    return rows


def calls_by_path(work, *options):
    return {path: row["calls"] for path, row in call_paths(work, *options).items()}
