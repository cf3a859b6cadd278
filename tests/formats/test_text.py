import pytest

from closeout.core.model.errors import Unreadable
from closeout.formats.text import decode


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_every_unicode_encoding_reads_the_same(encoding, mark):
    assert decode(f"{mark}a: café 🛒\r\nb\r".encode(encoding), "file") == "a: café 🛒\nb\n"


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_the_line_of_a_bad_byte_is_named(mark):
    with pytest.raises(Unreadable, match="line 3"):
        decode(mark + b"a\nb\n\xe9.", "file")
