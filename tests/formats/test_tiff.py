import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.formats.images.capture import scanned_dpi
from leaf_mmplugin.formats.images.pages import Page, find_pages
from leaf_mmplugin.formats.images.photos import Photo

ROWS, COLUMNS = np.mgrid[:48, :80]
RGB = np.dstack([3 * COLUMNS, 5 * ROWS, 240 - 2 * ROWS - COLUMNS]).astype(np.uint8)
PLANES = np.moveaxis(RGB, 2, 0)
DEEP = RGB.astype(np.uint16)


def written(folder, pixels, name="a.tif", **options):
    tifffile.imwrite(folder / name, pixels, **options)
    return folder / name


def error(path, expected=RGB, page=None):
    photo = Photo(path, page)
    assert photo.pixels().shape == (photo.height, photo.width, 3) == (*expected.shape[:2], 3)
    return np.abs(photo.pixels().astype(int) - np.atleast_3d(expected)).mean()


def gdal(name, values):
    items = (f'<Item name="{name}" sample="{n}">{value}</Item>' for n, value in enumerate(values))
    return [(42112, "s", 0, f"<GDALMetadata>{''.join(items)}</GDALMetadata>")]


@given(
    st.sampled_from([8, 10, 12, 14, 16, None]),
    st.booleans(),
    st.fixed_dictionaries(
        dict(
            byteorder=st.sampled_from("<>"),
            bigtiff=st.booleans(),
            compression=st.sampled_from([None, "lzw", "zlib", "packbits"]),
            tile=st.sampled_from([None, (32, 32)]),
        )
    ),
)
def test_every_layout_gives_the_same_photo(tmp_path_factory, bits, planar, options):
    levels = (PLANES if planar else RGB) / 255
    whole = np.uint8 if bits == 8 else np.uint16
    pixels = np.rint(levels * (2**bits - 1)).astype(whole) if bits else levels.astype(np.float32)
    layout = dict(photometric="rgb", planarconfig="separate" if planar else "contig")
    assert error(written(tmp_path_factory.mktemp("tiff"), pixels, **layout, **options)) == 0


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        *(("1", one) for one in (None, "group3", "group4", "tiff_ccitt")),
        *((one, None) for one in ("P", "CMYK", "YCbCr", "LAB", "LA")),
        *((one, "jpeg") for one in ("RGB", "YCbCr", "L")),
    ],
)
def test_the_second_page_in_each_colour_model(tmp_path, mode, compression):
    image = Image.fromarray(RGB).convert(mode)
    first = image.rotate(180)
    first.save(tmp_path / "a.tif", save_all=True, append_images=[image], compression=compression)
    assert error(tmp_path / "a.tif", np.asarray(image.convert("RGB")), page=2) < 2


def test_min_is_white_alpha_and_no_data(tmp_path):
    grey = RGB[..., 0]
    assert error(written(tmp_path, 255 - grey, photometric="miniswhite"), grey) == 0
    assert (
        error(written(tmp_path, grey < 99, "b.tif", photometric="miniswhite"), 255 * (grey >= 99))
        == 0
    )
    shown = np.where((ROWS > 9)[..., None], RGB, 255)
    with_alpha = np.dstack([RGB, 255 * (ROWS > 9)]).astype(np.uint8)
    assert error(written(tmp_path, with_alpha, "c.tif", extrasamples=["unassalpha"]), shown) == 0
    assert (
        error(written(tmp_path, np.dstack([RGB, grey]), "d.tif", extrasamples=["unspecified"])) == 0
    )
    gaps = np.where((ROWS > 9)[..., None], DEEP * 16, 65535)
    assert error(written(tmp_path, gaps, "e.tif", extratags=[(42113, "s", 0, "65535")]), shown) < 1


@pytest.mark.parametrize(
    "options",
    [
        dict(bitspersample=12),
        dict(extratags=[(281, "H", 1, 4095)]),
        dict(extratags=gdal("NBITS", [12])),
        dict(ome=True, metadata=dict(axes="YXS", SignificantBits=12)),
    ],
)
def test_a_dim_photo_stays_dim_where_a_tag_gives_the_depth(tmp_path, options):
    assert error(written(tmp_path, DEEP * 4, photometric="rgb", **options), RGB / 4) < 1


@pytest.mark.parametrize("gain", [16, 256])
def test_a_dim_photo_takes_the_depth_of_its_cameras_other_photos(tmp_path, gain):
    bright, dim = written(tmp_path, DEEP * gain), written(tmp_path, DEEP * (gain // 4), "b.tif")
    assert error(dim, RGB / 4) < 1
    assert error(bright) < 1


def test_bands_are_taken_as_the_file_names_them(tmp_path):
    names = ["Blue", "Green", "Red edge", "Red", "NIR"]
    bands = np.stack([PLANES[2], PLANES[1], 255 - PLANES[0], PLANES[0], 255 - PLANES[1]])
    plain = dict(photometric="minisblack", planarconfig="separate")
    assert error(written(tmp_path, bands, **plain, extratags=gdal("DESCRIPTION", names))) == 0
    ome = dict(axes="CYX", Channel=dict(Name=names))
    assert error(written(tmp_path, bands, "b.tif", ome=True, metadata=ome)) == 0
    with pytest.raises(InputError, match="5 bands, and does not say"):
        Photo(written(tmp_path, bands, "c.tif", **plain)).pixels()
    false_colour = gdal("DESCRIPTION", ["NIR", "Red", "Green"])
    with pytest.raises(InputError, match="NIR, Red, Green"):
        Photo(written(tmp_path, RGB, "d.tif", extratags=false_colour)).pixels()


def test_imagej_channels_are_one_photo_and_its_slices_are_pages(tmp_path):
    tables = [np.outer(np.eye(3)[n], np.arange(256)).astype(np.uint8) for n in (2, 1, 0)]
    facts = dict(axes="CYX", mode="composite", LUTs=tables)
    assert error(written(tmp_path, PLANES[::-1], imagej=True, metadata=facts)) == 0
    stack = np.stack([255 - PLANES, PLANES])
    path = written(tmp_path, stack, "b.tif", imagej=True, metadata=dict(axes="TCYX"))
    assert error(path, page=2) == 0
    path = written(tmp_path, PLANES, "c.tif", imagej=True, metadata=dict(axes="ZYX"))
    assert error(path, PLANES[2], page=3) == 0
    assert list(find_pages([tmp_path])) == ["a", "b_p1", "b_p2", "c_p1", "c_p2", "c_p3"]


def test_overviews_and_thumbnails_are_no_pages(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(RGB[::4, ::4])
        file.write(RGB)
        file.write(RGB[::2, ::2], subfiletype=1)
        file.write(ROWS > 9, subfiletype=4, photometric="mask")
    assert error(tmp_path / "a.tif") == 0
    with tifffile.TiffWriter(tmp_path / "b.tif") as file:
        file.write(RGB[::4, ::4], subfiletype=1, subifds=1)
        file.write(RGB)
    assert error(tmp_path / "b.tif") == 0


def test_pages_need_a_number_and_have_names_of_their_own(tmp_path):
    path = written(tmp_path, np.stack([RGB, RGB]), "scans.tif")
    with pytest.raises(InputError, match="has 2 pages"):
        Photo(path)
    with pytest.raises(InputError, match="no page 3"):
        Photo(path, 3)
    other = written(tmp_path, RGB, "scans_p2.tif")
    expected = {"scans_p1": Page(path, 1), "scans.tif_p2": Page(path, 2), "scans_p2": Page(other)}
    assert find_pages([tmp_path]) == expected


def test_a_file_that_has_lost_its_last_page_is_refused(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(RGB)
        file.write(RGB)
    (tmp_path / "a.tif").write_bytes((tmp_path / "a.tif").read_bytes()[: RGB.size + 300][:-30])
    with pytest.raises(InputError, match="cut short"):
        Photo(tmp_path / "a.tif", 1)


@given(st.integers(2, 250), st.integers(0, 255))
def test_a_damaged_header_gives_a_photo_or_a_plain_error(tmp_path_factory, place, value):
    path = written(tmp_path_factory.mktemp("damaged"), RGB, compression="lzw")
    content = bytearray(path.read_bytes())
    content[place] = value
    path.write_bytes(content)
    try:
        photo = Photo(path)
        assert photo.pixels().shape == (photo.height, photo.width, 3)
    except InputError as refusal:
        assert "a.tif" in str(refusal)


def test_the_resolution_rotates_with_the_picture(tmp_path):
    facts = dict(resolution=(100, 200), resolutionunit="centimeter", extratags=[(274, "H", 1, 6)])
    assert scanned_dpi(written(tmp_path, RGB, **facts)) == (508, 254)
    assert scanned_dpi(written(tmp_path, RGB, "b.tif")) is None


@pytest.mark.parametrize("name", ["imagej_composite", "planar16"])
def test_the_sample_photos(real_data, name):
    colours = np.unique(
        Photo(real_data / f"formats/tiff/{name}.tif").pixels().reshape(-1, 3), axis=0
    )
    assert np.abs(colours - [(40, 140, 40), (230, 230, 230)]).max() <= 1
