from hashlib import sha256

from closeout.core.model.values import digest


def test_a_digest_is_of_the_bytes_or_of_json_with_sorted_keys():
    canonical = b'{"a":1,"b":2}'
    assert digest({"b": 2, "a": 1}) == digest(canonical) == f"sha256:{sha256(canonical).hexdigest()}"
