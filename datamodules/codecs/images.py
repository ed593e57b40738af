"""A picture to pixels, as a viewer shows it."""

import io
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO, NotRequired, TypedDict

import numpy as np
import pi_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from rnnsuite.datamodules.codecs.encoder import PretrainedEncoder
from rnnsuite.datamodules.codecs.text.pieces import Pieces
from rnnsuite.datamodules.codecs.vocabulary import Labels, Vocabulary
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError
from rnnsuite.generics import TypeVar
from rnnsuite.terminal import hidden_warnings

MAX_PIXELS = 100_000_000
# Naming them keeps out the formats, such as EPS, for which Pillow would start another program.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM")
_TOO_LARGE = f"is over the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down."


@dataclass(frozen=True)
class Pixels:
    """Stretches a picture to a square, since cropping could lose what a caption is about."""

    size: int

    def encode(self, image: Media | Image.Image) -> np.ndarray:
        """Returns uint8 (size, size, 3)."""
        opened = open_image(image, at_least=self.size)
        return np.array(opened.resize((self.size, self.size), Image.Resampling.BICUBIC, reducing_gap=3))


class ImageCodecs(TypedDict):
    pixels: Pixels
    encoder: NotRequired[PretrainedEncoder]


class CaptionCodecs(ImageCodecs):
    pieces: Pieces


class VqaCodecs(ImageCodecs):
    words: Vocabulary
    answers: Labels


V = TypeVar("V", bound=ImageCodecs, default=Any)


def open_image(image: Media | Image.Image, *, at_least: int | None = None) -> Image.Image:
    """An upright RGB copy. To save time, a JPEG file may be decoded smaller, down to sides of `at_least`."""
    name = image.name if isinstance(image, Media) else getattr(image, "filename", "") or "given"
    try:
        # Pillow warns of damaged EXIF data, and of sizes that are within our limit.
        with hidden_warnings(), ExitStack() as files:
            opened = _identify(files.enter_context(image.open())) if isinstance(image, Media) else image
            if opened.width * opened.height > MAX_PIXELS:
                raise DataError(f"The image {name} ({opened.width} x {opened.height}) {_TOO_LARGE}")
            if opened.width * opened.height == 0:
                raise DataError(f"The image {name} has no pixels. Replace it.")
            if at_least and opened is not image:
                opened.draft(None, (at_least, at_least))
            return _in_rgb(ImageOps.exif_transpose(opened))
    except Image.DecompressionBombError:
        raise DataError(f"The image {name} {_TOO_LARGE}") from None
    except FileNotFoundError:
        raise DataError(f"The image {name} does not exist. Correct its path.") from None
    except (IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise DataError(f"The image {name} cannot be opened: {error.strerror}. Check its path.") from None
    except UnidentifiedImageError:
        raise DataError(
            f"The file {name} is not a picture that can be read. Save it as JPEG, PNG, WebP or HEIC."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = str(error).strip()
        raise DataError(f"The image {name} is cut off or damaged ({cause}). Copy or save it again.") from None


def _identify(file: BinaryIO) -> Image.Image:
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        file.seek(0)
        if not pi_heif.is_supported(file):
            raise
        return pi_heif.HeifImageFile(file)  # Registering its opener would change Pillow for everyone.


def _in_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        image = _in_8_bits(image)
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        with suppress(ImageCms.PyCMSError):  # Viewers pass over a broken profile too.
            screen = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), screen, outputMode="RGB") or image
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _in_8_bits(grey: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit picture white."""
    levels = np.nan_to_num(np.asarray(grey, dtype=np.float32))
    if grey.mode.startswith("I;16") or levels.max() > 255:
        white = 65535
    else:
        white = 1 if grey.mode == "F" and levels.max() <= 1 else 255
    if "transparency" in grey.info:
        levels[levels == grey.info["transparency"]] = white
    return Image.fromarray((levels * (255 / white)).round().clip(0, 255).astype(np.uint8))
