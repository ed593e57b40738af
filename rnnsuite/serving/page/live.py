"""A microphone whose words are shown as they are spoken."""

import threading
from typing import Any, Protocol, cast

import gradio as gr
from gradio.context import LocalContext

from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.codecs.speech.audio import stream_audio
from rnnsuite.datamodules.codecs.speech.transcripts import join_spoken
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.serving.page.views import text_html
from rnnsuite.serving.page.widgets import result_box


class Listens(Protocol):
    def listen(self) -> object: ...


def live_microphone(model: Predictor) -> None:
    with gr.Row():
        with gr.Column(scale=2):
            microphone = gr.Audio(label="Live", sources=["microphone"], streaming=True, type="filepath", buttons=[])
        with gr.Column(scale=3):
            shown = result_box("live")
    state, turn = gr.State({}), threading.Lock()  # The last chunk and the end may arrive together.

    # The first chunk starts a listener. An event of its own would race with the stream's, and if it ended first,
    # Gradio could close the connection that both answer through.
    def hear(path: str | None, heard: dict[str, Any]) -> str:
        with turn:
            # A recording's chunks share an event, by which one that arrives after the end is known.
            if (event := LocalContext.event_id.get()) != heard.get("event") and "listener" not in heard:
                heard.update(listener=cast(Listens, model).listen(), words=[])
            heard["event"] = event
            for block in stream_audio(Media(path)) if path and "listener" in heard else ():
                heard["words"] += [word.word for word in heard["listener"].feed(block)]
            return _transcript(heard)

    def finish(heard: dict[str, Any]) -> str:
        with turn:
            if listener := heard.pop("listener", None):
                heard["words"] += [word.word for word in listener.finish()]
            return _transcript(heard)

    microphone.stream(hear, [microphone, state], shown, stream_every=0.3, show_progress="hidden", concurrency_limit=8)
    microphone.stop_recording(finish, state, shown, show_progress="hidden", concurrency_limit=8)


def _transcript(heard: dict[str, Any]) -> str:
    return text_html(join_spoken(heard.get("words", [])) + " …" * ("listener" in heard))
