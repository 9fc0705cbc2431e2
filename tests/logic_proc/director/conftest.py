import pytest

from tandem2d import Director


@pytest.fixture
def open_many(shared_renderer):
    def open_them(count, size=(16, 16), *, own_process=False, **options):
        options = {"headless": True, "fps": None, "ring_size": 1 << 20} | options
        return [
            Director(size, connect=None if own_process else shared_renderer.start(), **options) for _ in range(count)
        ]

    return open_them
