"""The web page: a tab for each model, and one for the lab's gradient experiment."""

from collections.abc import Mapping
from html import escape
from importlib.util import find_spec
from pathlib import Path

import gradio as gr
from fastapi import FastAPI
from gradio.utils import get_upload_folder

from rnnsuite.experiments.settings import RECURRENT, Gradients
from rnnsuite.serving.batcher import Batcher
from rnnsuite.serving.settings import MOST_BYTES
from rnnsuite.serving.tabs import model_tab
from rnnsuite.serving.views import CSS, figure_html

# Uploads are deleted after an hour, which is looked into every ten minutes, and when the server stops.
_CLEANING = (600, 3600)


def mount_page(app: FastAPI, batchers: Mapping[str, Batcher]) -> Path:
    """Put the page at `/`. Returns the folder that its uploads go to."""
    with gr.Blocks(title="rnnsuite", analytics_enabled=False, delete_cache=_CLEANING) as page:
        gr.Markdown("# rnnsuite")
        for name, batcher in batchers.items():
            with gr.Tab(name):
                model_tab(batcher)
        if find_spec("torch"):
            with gr.Tab("lab") as tab:
                _lab_tab(tab)
    # The default theme's fonts come from Google.
    theme = gr.themes.Default(
        primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]
    )
    gr.mount_gradio_app(
        app,
        page,
        "/",
        theme=theme,
        css=CSS,
        footer_links=[],
        max_file_size=MOST_BYTES,
        show_error=False,
        ssr_mode=False,
        enable_monitoring=False,
        run_history=False,
        mcp_server=False,
    )
    return Path(get_upload_folder())


def _lab_tab(tab: gr.Tab) -> None:
    gr.Markdown("How an error fades or grows on its way back through time. Dashed is what γ predicts.")
    with gr.Row():
        with gr.Column(scale=2):
            cell = gr.Radio(list(RECURRENT), value="srn", label="Cell")
            scale = gr.Slider(0.1, 6, 0.9, step=0.05, label="The largest singular value of U")
            length = gr.Slider(5, 300, 100, step=5, label="Distance in time")
            size = gr.Slider(2, 64, 32, step=1, label="Size of the state")
        with gr.Column(scale=3):
            shown = gr.HTML(elem_classes="result")
    triggers = [tab.select, cell.change, scale.change, length.change, size.change]
    gr.on(
        triggers, _gradient_view, [cell, scale, length, size], shown, trigger_mode="always_last", show_progress="hidden"
    )


def _gradient_view(cell: str, scale: float, length: int, size: int) -> str:
    from matplotlib.figure import Figure

    from rnnsuite.experiments.gradient_norms import plot_gradient_norms

    settings = Gradients(cell=(cell,), scale=(scale,), length=length, hidden_size=size)
    axes = (figure := Figure(figsize=(7, 4), layout="constrained")).add_subplot(
        xlabel="distance in time", ylabel="the error's norm"
    )
    (row,) = plot_gradient_norms(axes, cell, settings.scale, settings.length, settings.hidden_size, seed=0)
    said = f"With {cell}, the error changes by a factor of {row['measured']:.2f} a step, and γ is {row['gamma']:.2f}."
    return f"<p>{escape(said)}</p>{figure_html(figure, said)}"
