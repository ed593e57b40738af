import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rnnsuite.datamodules.codecs.images import Pixels, open_image
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError

pytestmark = pytest.mark.filterwarnings("error")

# `flag()`, stored on its side with an orientation of 6. It is a file because pi-heif only decodes.
HEIC = Path(__file__).with_name("rotated.heic")


def flag(size=(96, 64)):
    image = Image.new("RGB", size, "blue")
    image.paste("red", (0, 0, size[0] // 2, size[1] // 2))
    return image


def saved(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    return Media(f"picture.{format.lower()}", file.getvalue())


def assert_looks_like(image, expected):
    assert np.shape(image) == np.shape(expected)
    assert np.abs(np.asarray(image, int) - np.asarray(expected, int)).mean() < 4


@pytest.mark.parametrize(
    ("format", "mode"),
    [("JPEG", "RGB"), ("JPEG", "CMYK"), ("PNG", "P"), ("PNG", "RGBA"), ("WEBP", "RGB")],
)
def test_formats_and_modes_look_the_same(format, mode):
    assert_looks_like(open_image(saved(flag().convert(mode), format, quality=95)), flag())


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_exif_rotation_is_applied(format):
    exif = Image.Exif()
    exif[274] = 6
    assert_looks_like(open_image(saved(flag().rotate(90, expand=True), format, exif=exif, quality=95)), flag())


def test_a_heic_is_rotated_once_and_leaves_pillow_as_it_was():
    assert_looks_like(open_image(Media(str(HEIC))), flag())
    assert "HEIF" not in Image.OPEN


@pytest.mark.parametrize(
    ("format", "dtype", "white"),
    [
        ("PNG", "u1", 255),
        ("PNG", "<u2", 65535),
        ("TIFF", ">u2", 65535),
        ("PPM", "<u2", 65535),
        ("TIFF", "f4", 1),
    ],
)
def test_grey_keeps_its_shades_at_any_depth(format, dtype, white):
    ramp = np.tile(np.linspace(0, 1, 64), (8, 1))
    image = open_image(saved(Image.fromarray((ramp * white).astype(dtype)), format))
    assert_looks_like(image, np.dstack([ramp * 255] * 3))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "RGB", "I;16"])
def test_what_is_transparent_is_white(mode):
    options = {} if mode.endswith("A") else {"transparency": (0, 0, 0) if mode == "RGB" else 0}
    assert open_image(saved(Image.new(mode, (4, 4)), "PNG", **options)).getpixel((0, 0)) == (255, 255, 255)


def test_damaged_exif_data_and_a_broken_colour_profile_are_passed_over():
    exif = b"Exif\0\0II*\0\x08\0\0\0\x09\0"
    assert_looks_like(open_image(saved(flag().convert("CMYK"), "JPEG", exif=exif, icc_profile=b"?")), flag())


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIC"])
def test_a_cut_off_file_is_named(format):
    whole = HEIC.read_bytes() if format == "HEIC" else saved(flag((300, 200)), format).content
    with pytest.raises(DataError, match=r"holiday\.img is cut off or damaged"):
        Pixels(32).encode(Media("holiday.img", whole[: len(whole) * 9 // 10]))


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", saved(flag(), "EPS").content])
def test_what_is_no_raster_picture_is_refused(content):
    with pytest.raises(DataError, match=r"cat\.jpg is not a picture.*Save it as JPEG"):
        open_image(Media("cat.jpg", content))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(DataError, match=r"gone\.png does not exist"):
        open_image(Media(str(tmp_path / "gone.png")))
    with pytest.raises(DataError, match="cannot be opened"):
        open_image(Media(str(tmp_path)))


@pytest.mark.parametrize(
    ("height", "message"), [(10_000, "cut off"), (10_001, "100 megapixels"), (90_000, "100 megapixels")]
)
def test_the_size_limit_is_judged_from_the_header(height, message):
    png = saved(Image.new("1", (1, 1)), "PNG").content
    header = b"IHDR" + struct.pack(">II", 10_000, height) + png[24:29]
    with pytest.raises(DataError, match=message):
        open_image(Media("big.png", png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:42]))


def test_a_large_jpeg_gives_the_pixels_of_a_full_decode():
    photograph = saved(flag((2400, 1600)), "JPEG")
    pixels = Pixels(64).encode(photograph)
    assert pixels.dtype == np.uint8
    assert_looks_like(pixels, Image.open(photograph.open()).resize((64, 64)))


def test_a_users_own_image_is_left_as_it_was():
    image = Image.open(saved(flag((800, 800)), "JPEG").open())
    assert Pixels(16).encode(image).shape == (16, 16, 3)
    assert image.size == (800, 800)
