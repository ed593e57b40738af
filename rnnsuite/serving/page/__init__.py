"""The web page: a tab for each model, and one for the lab's gradient experiment."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

import gradio as gr
from fastapi import FastAPI
from gradio.utils import get_upload_folder

from rnnsuite.serving.batcher import Batcher
from rnnsuite.serving.page.lab import lab_tab
from rnnsuite.serving.page.routes import Routes
from rnnsuite.serving.page.tabs import model_tab
from rnnsuite.serving.page.widgets import asset
from rnnsuite.serving.settings import MOST_BYTES

# The live microphone's chunks are deleted after an hour, which is looked into every ten minutes, and at the end.
_CLEANING = (600, 3600)


def mount_page(app: FastAPI, batchers: Mapping[str, Batcher]) -> Path:
    """Put the page at `/`. Returns the folder that Gradio's uploads go to."""
    routes = Routes(app)
    with gr.Blocks(title="rnnsuite", analytics_enabled=False, delete_cache=_CLEANING) as page:
        gr.Markdown("# rnnsuite")
        for number, (name, batcher) in enumerate(batchers.items()):
            with gr.Tab(name):
                routes.tabs.append((batcher, model_tab(batcher.model, number, routes.address_of)))
        if find_spec("torch"):
            with gr.Tab("lab") as tab:
                lab_tab(tab)
    # The default theme's fonts come from Google.
    theme = gr.themes.Default(
        primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]
    )
    gr.mount_gradio_app(
        app,
        page,
        "/",
        theme=theme,
        css=asset("page.css"),
        footer_links=[],
        max_file_size=MOST_BYTES,
        show_error=False,
        ssr_mode=False,
        enable_monitoring=False,
        run_history=False,
        mcp_server=False,
    )
    return Path(get_upload_folder())
