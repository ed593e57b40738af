"""The tab of the lab's gradient experiment."""

from html import escape
from typing import Any

import gradio as gr

from rnnsuite.apps.common.controls import Choice, Slider
from rnnsuite.errors import Error
from rnnsuite.experiments.settings import RECURRENT, Gradients
from rnnsuite.serving.page.controls import Form
from rnnsuite.serving.page.views import error_html, figure_html
from rnnsuite.serving.page.widgets import result_box

_DEFAULTS = {"cell": "srn", "scale": 0.9, "length": 100, "hidden_size": 32}
_CONTROLS = (
    Choice("cell", "Cell", tuple(RECURRENT)),
    Slider("scale", "The largest singular value of U", 0.1, 6, 0.05),
    Slider("length", "Distance in time", 5, 300),
    Slider("hidden_size", "Size of the state", 2, 64),
)


def lab_tab(tab: gr.Tab) -> None:
    gr.Markdown("How an error fades or grows on its way back through time. Dashed is what γ predicts.")
    form = Form(_DEFAULTS)
    with gr.Row():
        with gr.Column(scale=2):
            form.draw(_CONTROLS)
        with gr.Column(scale=3):
            shown = result_box()

    def run(*values: Any) -> str:
        try:
            return _gradient_view(Gradients.of(_DEFAULTS | form.read(values).options))
        except Error as error:
            return error_html(form.reworded(error))

    triggers = [tab.select, *form.changes]
    gr.on(triggers, run, form.components, shown, trigger_mode="always_last", show_progress="hidden", preprocess=False)


def _gradient_view(settings: Gradients) -> str:
    from matplotlib.figure import Figure

    from rnnsuite.experiments.gradient_norms import plot_gradient_norms

    (cell,), figure = settings.cell, Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="distance in time", ylabel="the error's norm")
    (row,) = plot_gradient_norms(axes, cell, settings.scale, settings.length, settings.hidden_size, seed=0)
    said = f"With {cell}, the error changes by a factor of {row['measured']:.2f} a step, and γ is {row['gamma']:.2f}."
    return f"<p>{escape(said)}</p>{figure_html(figure, said)}"
