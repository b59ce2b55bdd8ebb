"""Pictures behind sliders, as one piece of HTML that needs no server and no network."""

import base64
import html
import io
import math
from collections.abc import Iterable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

Picture = Figure | np.ndarray  # an array holds gray levels or RGB, from 0 to 1

SCRIPT = """
for (const box of document.querySelectorAll(".lipidlab-explorer:not([data-ready])")) {
  box.dataset.ready = "yes";
  const sliders = [...box.querySelectorAll("input")], frames = box.querySelectorAll(".frame");
  const map = box.querySelector(".map"), share = (slider) => 100 * (+slider.value + 0.5) / (+slider.max + 1) + "%";
  const show = () => {
    const at = sliders.reduce((index, slider) => index * (+slider.max + 1) + +slider.value, 0);
    frames.forEach((frame, i) => { frame.style.display = i === at ? "block" : "none"; });
    for (const slider of sliders) {
      slider.nextElementSibling.value = slider.ariaValueText = slider.dataset.values.split("|")[slider.value];
    }
    if (map) Object.assign(map.lastElementChild.style, {bottom: share(sliders[0]), left: share(sliders[1])});
  };
  const point = (event) => {
    const r = map.getBoundingClientRect();
    const places = [(r.bottom - event.clientY) / r.height, (event.clientX - r.left) / r.width];
    sliders.forEach((slider, i) => { slider.value = Math.floor(places[i] * (+slider.max + 1)); });
    show();
  };
  box.addEventListener("input", show);
  for (const name of map ? ["pointermove", "pointerdown"] : []) map.addEventListener(name, point);
  show();
}
"""
MARKER = "position:absolute;width:12px;height:12px;margin:-6px;border:2px solid #000;outline:2px solid #fff"


def _image(picture: Picture, alt: str, kind: str, shown: bool) -> str:
    if isinstance(picture, Figure):
        png = io.BytesIO()
        picture.savefig(png, format="png", dpi=100)
        plt.close(picture)
        image, look = Image.open(png).convert("RGB"), "max-width:100%"
    else:
        image = Image.fromarray((255 * np.clip(picture, 0, 1)).round().astype(np.uint8))
        look = "width:280px;max-width:100%;image-rendering:pixelated" + (";aspect-ratio:1" if kind == "ground" else "")
    packed = io.BytesIO()
    image.quantize(64).save(packed, "png")
    source = "data:image/png;base64," + base64.b64encode(packed.getvalue()).decode()
    style = f"{look};display:{'block' if shown else 'none'}"
    return f'<img class="{kind}" alt="{html.escape(alt)}" style="{style}" src="{source}">'


def page(
    alt: str, sliders: Mapping[str, Sequence[str]], frames: Iterable[Picture], ground: Picture | None = None
) -> str:
    """Return the HTML. ``frames`` runs over every combination of the sliders' values, the last changing fastest.

    With two sliders, ``ground`` is a picture of their plane: pointing at it sets the first by height, and the second.
    """
    images = [_image(frame, alt, "frame", i == 0) for i, frame in enumerate(frames)]
    if len(images) != math.prod(map(len, sliders.values())):
        raise ValueError("An explorer needs one frame for each combination of its sliders' values.")
    controls = "".join(
        f'<label style="display:flex;gap:.6em;max-width:34em;margin:.3em auto"><span>{html.escape(name)}</span>'
        f'<input type="range" min="0" max="{len(values) - 1}" value="{len(values) // 2}" style="flex:1;min-width:0" '
        f'data-values="{html.escape("|".join(values).replace("-", "−"))}"><output style="width:4em"></output></label>'
        for name, values in sliders.items()
    )
    plane = ""
    if ground is not None:
        picture = _image(ground, "A map to point at. The sliders do the same.", "ground", True)
        plane = (
            f'<div class="map" style="position:relative;cursor:crosshair">{picture}<span style="{MARKER}"></span></div>'
        )
    row = '<div style="display:flex;flex-wrap:wrap;gap:1em;justify-content:center;align-items:center">'
    return (
        f'<div class="lipidlab-explorer">{row}{plane}{"".join(images)}</div>{controls}</div><script>{SCRIPT}</script>'
    )
