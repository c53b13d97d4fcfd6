"""Reads and writes host files as docs/formats.md describes them, with no code of Tarry's."""
import ctypes
import struct

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
xxh3.restype, xxh3.argtypes = ctypes.c_uint64, [ctypes.c_char_p, ctypes.c_size_t]

MAGIC, TAIL = b"TARRYHST", b"TARRYEND"
FILE_HEADER, IMAGE_HEADER, ENTRY_HEAD = 32, 280, 336


def entry(process, image=None):
    """A base entry; without an image, one that withdraws the process."""
    header, body = bytes(IMAGE_HEADER), b""
    if image:
        records = bytes(image[IMAGE_HEADER:struct.unpack_from("<Q", image, 16)[0]])
        header = bytes(image[:24]) + bytes(8) + bytes(image[32:IMAGE_HEADER])
        body = struct.pack("<QQ", IMAGE_HEADER, len(records)) + records + bytes(-len(records) % 16)
    head = struct.pack("<4sIQQQQ", b"PROC", not image, ENTRY_HEAD + len(body), process, 0, xxh3(body, len(body)))
    head += header + bytes(8)
    return head + struct.pack("<Q", xxh3(head, len(head))) + body


def write_host_file(path, entries):
    data = b"".join(entries)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(struct.pack("<8sIIQ8x", MAGIC, 2, FILE_HEADER, FILE_HEADER + len(data)) + data + TAIL)


def read_host_file(path):
    """The last image of each process, by its number."""
    data, images = path.read_bytes(), {}
    assert data.startswith(MAGIC)
    position = FILE_HEADER
    while position + ENTRY_HEAD <= len(data):
        withdrawn, size, process, previous = struct.unpack_from("<IQQQ", data, position + 4)
        before = images.pop(process, b"")
        if not withdrawn:
            header = data[position + 40:position + 40 + IMAGE_HEADER]
            used = struct.unpack_from("<Q", header, 16)[0]
            image = images[process] = bytearray(header + (before[IMAGE_HEADER:used] if previous else b""))
            image += bytes(used - len(image))
            piece = position + ENTRY_HEAD
            while piece < position + size:
                offset, length = struct.unpack_from("<QQ", data, piece)
                image[offset:offset + length] = data[piece + 16:piece + 16 + length]
                piece += 16 + length + -length % 16
        position += size
    return images


def edit_images(path, edit):
    """Calls `edit` with each image of a host file, to change it in place."""
    images = read_host_file(path)
    for image in images.values():
        edit(image)
    write_host_file(path, [entry(*pair) for pair in images.items()])
