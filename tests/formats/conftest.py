import pytest

from tests.formats.samples import read_packet, write_packet


@pytest.fixture
def read(tmp_path):
    """Writes the packet `p` and reads it back."""

    def write_and_read(manifest, files=None):
        write_packet(tmp_path, manifest, files)
        return read_packet(tmp_path)

    return write_and_read
