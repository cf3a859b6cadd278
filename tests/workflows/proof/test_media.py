import io

import pytest

from closeout.core.model.media import medium_of
from closeout.formats.media import content_type
from tests.support.proof import MP4, png

CASES = {
    "png": (png(), "image/png", "image"),
    "jpeg": (b"\xff\xd8\xff\xe0\0\x10JFIF\0\1" + bytes(20), "image/jpeg", "image"),
    "gif": (b"GIF89a\1\0\1\0" + bytes(20), "image/gif", "image"),
    "webp": (b"RIFF\x10\0\0\0WEBPVP8L" + bytes(20), "image/webp", "image"),
    "mp4": (MP4, "video/mp4", "video"),
    "webm": (bytes.fromhex("1a45dfa39f4286810142f78101428284") + b"webm", "video/webm", "video"),
    "markdown": ("# Café\n".encode(), "text/markdown", "markdown"),
    "utf-16": ("# Notes\n".encode("utf-16"), "text/markdown", "markdown"),
    "cut inside a letter": (("a" + "é" * 5000).encode(), "text/markdown", "markdown"),
    "text like a gif": (b"GIF89a is a format\n", "text/markdown", "markdown"),
    "html": (b"\xef\xbb\xbf<!-- report -->\n<!DOCTYPE HTML>\n<p>", "text/html", "html"),
    "svg": (b'<?xml version="1.0"?>\n<svg/>', "image/svg+xml", "file"),
    "json": (b'{"passed": 1}', "text/plain", "file"),
    "pdf": (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "application/pdf", "file"),
    "sound": (b"\0\0\0\x20ftypM4A " + bytes(20), "application/octet-stream", "file"),
    "riff": (b"RIFF\x10\0\0\0RMID" + bytes(20), "application/octet-stream", "file"),
    "zeros": (bytes(100), "application/octet-stream", "file"),
    "empty": (b"", "", None),
    "blank": (b" \n", "", None),
}


@pytest.mark.parametrize(("content", "expected", "medium"), CASES.values(), ids=CASES)
def test_the_bytes_say_what_a_file_is(content, expected, medium):
    found = content_type(io.BytesIO(content))
    assert (found, medium_of(found)) == (expected, medium)
