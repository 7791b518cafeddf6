import pytest

pytest.register_assert_rewrite("support")

from support import make_clip  # noqa: E402


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """30 frames of 96x64 H.264, at 25 a second."""
    return make_clip(tmp_path_factory.mktemp("clip") / "clip.mp4")
