import pytest

from closeout.adapters.database.postgres import Postgres
from closeout.core.model.errors import WrongUsage


@pytest.mark.parametrize("password", ["Sec/ret99", "Sec@ret99"])
def test_a_password_that_spills_into_the_address_is_never_quoted(password):
    with pytest.raises(WrongUsage, match=r"^the database's URL cannot be read; percent-encode its password$"):
        Postgres(f"postgresql://u:{password}@127.0.0.1:1/db")
