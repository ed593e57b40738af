"""Signs and accents that are drawn from an outline, since a model's training data seldom has them."""

import numpy as np

from rnnsuite.datamodules.codecs.strokes import curve_through

Strokes = list[np.ndarray]

# Strokes are parted by |, and pass smoothly through their points x,y. A small letter is 1 high, and a capital 2.
SIGNS = {
    "@": "1.2,1.1 .8,1.1 .55,.7 .8,.4 1.2,1.1 1.2,.55 1.4,.4 1.7,.9 1.4,1.6 .6,1.6 .1,.9 .5,-.1 1.4,0",
    "+": "0,.85 1.1,.85 | .55,1.4 .55,.3",
    "£": "1.15,1.7 .85,2 .45,1.75 .45,1 .4,.4 .05,0 .05,0 .6,.05 1.25,0 | .05,1 .9,1",
    "€": "1.4,1.8 .95,2 .4,1.6 .25,1 .4,.35 .9,0 1.4,.2 | 0,1.2 1,1.2 | 0,.8 .9,.8",
    "$": "1,1.7 .55,1.9 .1,1.5 .55,1 1,.5 .5,.1 0,.35 | .55,2.25 .5,-.25",
    "%": ".3,2 0,1.6 .3,1.25 .55,1.6 .3,2 | 1.4,2 .15,0 | 1.25,.75 .95,.35 1.25,0 1.5,.35 1.25,.75",
    "&": "1.3,0 .75,.7 .3,1.5 .55,2 .85,1.6 .5,1.1 .05,.5 .45,0 1,.35 1.25,.95",
    "#": ".55,1.8 .3,0 | 1.1,1.8 .85,0 | .05,1.25 1.4,1.25 | 0,.6 1.3,.6",
    "*": ".45,2 .45,1 | 0,1.75 .9,1.25 | .9,1.75 0,1.25",
    "=": "0,1.1 1.1,1.1 | 0,.6 1.1,.6",
    "/": ".9,2.1 0,-.2",
    "_": "0,-.2 1.3,-.2",
    "°": ".25,2 0,1.72 .25,1.45 .5,1.72 .25,2",
    "(": ".5,2.2 .1,1.5 0,.85 .1,.2 .5,-.45",
    ")": "0,2.2 .4,1.5 .5,.85 .4,.2 0,-.45",
    ".": "0,.05",
    ",": ".18,.15 .14,-.15 0,-.4",
    ":": "0,.95 | 0,.05",
    ";": ".18,.95 | .18,.15 .14,-.15 0,-.4",
    "!": "0,2.1 0,.65 | 0,.05",
    "?": "0,1.65 .4,2.05 .9,1.7 .55,1.15 .42,.65 | .42,.05",
    "¡": "0,1.4 | 0,.8 0,-.6",
    "¿": ".48,1.4 | .48,.8 .35,.3 0,-.25 .5,-.6 .9,-.2",
    "'": ".1,2.1 0,1.5",
    '"': ".1,2.1 0,1.5 | .45,2.1 .35,1.5",
    "-": "0,.7 .8,.72",
    "ß": "0,-.5 .02,.6 .08,1.6 .45,2 .8,1.65 .4,1.15 .4,1.15 .95,.7 .75,.1 .35,.08",
}
# These are centred on x = 0. Each begins at the letter's top, at the baseline, or at the letter's middle.
ABOVE = {
    "\u0300": "-.2,.85 .15,.4",
    "\u0301": ".25,.85 -.1,.4",
    "\u0302": "-.32,.38 0,.8 0,.8 .32,.38",
    "\u0303": "-.42,.42 -.18,.68 .16,.45 .42,.72",
    "\u0304": "-.38,.48 .38,.5",
    "\u0306": "-.33,.75 0,.4 .33,.75",
    "\u0307": "0,.5",
    "\u0308": "-.25,.58 -.26,.45 | .25,.58 .24,.45",
    "\u030a": "0,.85 -.22,.6 0,.35 .22,.6 0,.85",
    "\u030b": "0,.85 -.25,.4 | .42,.85 .17,.4",
    "\u030c": "-.32,.8 0,.38 0,.38 .32,.8",
}
BELOW = {
    "\u0323": "0,-.45",
    "\u0326": ".08,-.3 -.08,-.7",
    "\u0327": ".05,0 0,-.22 .22,-.42 -.2,-.62",
    "\u0328": ".35,0 .12,-.3 .25,-.55 .5,-.48",
}
THROUGH = {"\u0338": ".5,.7 -.5,-.7", "\u0337": "-.35,-.15 .35,.2", "\u0335": "-.1,.5 .7,.5"}
MARKS = ABOVE | BELOW | THROUGH
_TREMBLE = 0.025


def drawn(outline: str, size: float, slant: float, random: np.random.Generator) -> Strokes:
    """`size` is a small letter's height, and `slant` the lean to the right for each unit of height."""
    strokes = []
    for stroke in outline.split("|"):
        points = np.array([point.split(",") for point in stroke.split()], float)
        # A point that is given twice is a corner, and stays one.
        distinct, rows = np.unique(points, axis=0, return_inverse=True)
        points = (distinct + random.normal(0, _TREMBLE, distinct.shape))[rows.ravel()]
        strokes.append(curve_through(size * points @ np.array([[1, 0], [slant, 1]])))
    return strokes
