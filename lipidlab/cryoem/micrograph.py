"""Reading a micrograph as people bring it."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lipidlab import checks

MRC, PICTURES = (".mrc", ".mrcs", ".map"), (".tif", ".tiff", ".png", ".jpg", ".jpeg")
PIXEL_SIZES = (0.2, 30.0)  # Å
MAX_PIXELS = 150_000_000  # more than a super-resolution frame of 11,520 × 8,184

Source = str | Path | ArrayLike


@dataclass(frozen=True)
class Micrograph:
    """An image with a median of 0 and a spread of 1, whose pixels are means of ``binning``² of the original's."""

    pixels: np.ndarray
    pixel_size: float
    binning: int = 1

    def binned(self, size: float) -> "Micrograph":
        """Return the image in blocks that are at least ``size`` Å wide, with hot pixels clipped."""
        n = int(np.ceil(size / self.pixel_size - 1e-6))
        rows, columns = (length // n for length in self.pixels.shape)
        blocks = self.pixels[: rows * n, : columns * n].reshape(rows, n, -1).sum(axis=1, dtype=np.float32)
        pixels = blocks.reshape(rows, columns, n).sum(axis=2)
        if pixels.size:
            pixels -= np.median(pixels[::3, ::3])
            pixels /= max(np.median(abs(pixels[::3, ::3])) / 0.6745, 0.1 * pixels.std(), 1e-30)
        return Micrograph(pixels.clip(-12, 12), self.pixel_size * n, self.binning * n)

    @property
    def origin(self) -> float:
        """Where the middle of the first pixel lies, in Å from the middle of the original's first pixel."""
        return (self.binning - 1) / 2 * self.pixel_size / self.binning


def files(path: str | Path) -> list[Path]:
    """Return a micrograph's path, or those of the micrographs in a folder."""
    if not Path(path).is_dir():
        return [Path(path)]
    found = [
        f for f in sorted(Path(path).iterdir()) if f.suffix.lower() in MRC + PICTURES and not f.name.startswith(".")
    ]
    if not found:
        raise ValueError(f"{path} holds no micrographs. Their names must end in {', '.join(MRC + PICTURES)}.")
    return found


def _read_mrc(path: Path) -> tuple[np.ndarray, float]:
    import mrcfile

    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        with mrcfile.open(path, permissive=True, header_only=True) as file:  # MotionCor2's MAP id is not standard
            _check_shape((int(file.header.nz), int(file.header.ny), int(file.header.nx)), path)
        with mrcfile.open(path, permissive=True) as file:
            data, pixel_size = file.data, float(file.voxel_size.x)
    if data is None:
        raise ValueError(f"it is truncated or damaged ({complaints[-1].message})")
    if data.dtype == np.int8:  # mode 0 is signed, but many programs write it unsigned; the wrong reading wraps round
        data = min(data, data.view(np.uint8), key=lambda reading: reading[..., ::4, ::4].std())
    return data, pixel_size


def _check_shape(shape: tuple[int, ...], name: object) -> None:
    sides = [n for n in shape if n != 1]
    if len(sides) != 2 or min(sides) < 16:
        raise ValueError(f"{name} has shape {shape}, and is not one image. Align and sum a movie's frames first")
    if sides[0] * sides[1] > MAX_PIXELS:
        raise ValueError(f"{name} has more than {MAX_PIXELS:,} pixels. Bin it, or cut it into tiles")


def read(source: Source, pixel_size: float | None = None) -> Micrograph:
    """Open an MRC, TIFF, PNG or JPEG file, or take an array. ``pixel_size``, in Å, overrides an MRC header's."""
    name, header = "The image", 0.0
    if isinstance(source, str | Path):
        import imageio.v3

        name, path = str(source), Path(source).expanduser()
        if path.suffix.lower() not in MRC + PICTURES:
            raise ValueError(f"{name} is not a micrograph: its name must end in {', '.join(MRC + PICTURES)}.")
        try:
            source, header = _read_mrc(path) if path.suffix.lower() in MRC else (imageio.v3.imread(path), 0.0)
        except (OSError, ValueError, SyntaxError, IndexError) as error:
            raise ValueError(f"Cannot read {name}: {str(error).splitlines()[0]}.") from None
    pixels = np.asarray(source)
    if pixels.ndim == 3 and pixels.shape[-1] in (2, 3, 4):  # colour, or gray with transparency
        pixels = pixels[..., : 1 if pixels.shape[-1] == 2 else 3].mean(axis=-1, dtype=np.float32)
    _check_shape(pixels.shape, name)
    if pixels.dtype.kind not in "iuf" or not np.isfinite(pixels).all():
        raise ValueError(f"{name} holds values that are NaN, infinite or not real numbers. Replace them with the mean.")
    if pixel_size is None and (header == 1 or not PIXEL_SIZES[0] <= header <= PIXEL_SIZES[1]):
        said = f" (its header says {header:g} Å, which is a placeholder or in the wrong unit)" if header else ""
        raise ValueError(f"{name} has an unknown pixel size{said}. Give pixel_size, in Å.")
    pixel_size = round(header, 5) if pixel_size is None else pixel_size
    checks.within("pixel_size", pixel_size, *PIXEL_SIZES, "Å")
    pixels = pixels.squeeze()
    pixels = np.subtract(pixels, pixels[::8, ::8].mean(dtype=float), dtype=np.result_type(pixels, np.float32))
    return Micrograph(pixels, float(pixel_size)).binned(2.0)
