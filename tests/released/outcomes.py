"""What a kept model makes of its input, in a form that another processor's rounding does not change."""

import rnnsuite


def outcome(path, given):
    model = rnnsuite.load(path, "cpu")
    app = model.app.name
    if app == "handwriting":  # A sample magnifies the last bit, and a score does not.
        return [rnnsuite.evaluate(model, [given]).metrics]
    if app == "vqa":
        given = path.parent / given[0], given[1]
    elif app in ("speech", "caption", "forecast"):
        given = path.parent / given
    lines = (each.to_dict() for each in model.predict(given, **({"score": True} if app == "lm" else {})).split())
    return [{name: value for name, value in line.items() if name not in ("audio", "image")} for line in lines]
