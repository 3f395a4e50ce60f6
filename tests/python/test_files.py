"""Textures from files and to them, by the same rules as in a job."""

import numpy as np
import pytest

import wavelane as wl


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_archive_gives_and_takes_arrays_by_name(tmp_path, save):
    heights = np.arange(6, dtype=np.float32).reshape(2, 3)
    save(tmp_path / "a.npz", heights=heights, mask=heights > 2)
    texture = wl.Texture(tmp_path / "a.npz:heights", device="check")
    assert texture.numpy()[..., 0].tolist() == heights.tolist()
    with pytest.raises(wl.InputError, match="the arrays heights, mask"):
        wl.Texture(tmp_path / "a.npz", device="check")

    texture.save(tmp_path / "a.npz:copy")
    with np.load(tmp_path / "a.npz") as archive:
        assert archive["copy"].ravel().tolist() == heights.ravel().tolist()
        assert archive["mask"].sum() == 3


def test_a_file_takes_a_format_and_dimensions(tmp_path):
    volume = np.arange(-4, 4, dtype=np.int16).reshape(2, 2, 2)
    wl.Texture(volume, format="R16_SINT", dimensions=3, device="check").save(tmp_path / "a.tif")
    texture = wl.Texture(tmp_path / "a.tif", format="R32_SINT", dimensions=3, device="check")
    assert (texture.dimensions, texture.numpy()[..., 0].tolist()) == (3, volume.tolist())


def test_a_table_is_a_texture_of_floats(tmp_path):
    (tmp_path / "a.csv").write_text("1,2,3\n4,5,6\n")
    texture = wl.Texture(tmp_path / "a.csv", device="check")
    assert (texture.format, texture.size) == ("R32_FLOAT", (3, 2, 1))
