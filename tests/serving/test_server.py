import base64
import csv
import gzip
import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

import rnnsuite
from rnnsuite import apps
from rnnsuite.serving.batcher import Batcher
from rnnsuite.serving.messages import reworded
from tests import tiny
from tests.alike import assert_alike
from tests.servers import serving


@pytest.fixture(scope="module")
def client(trained):
    models = {app: rnnsuite.load(trained(app)) for app in apps.NAMES}
    with serving(models) as address, httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
        yield client


def predict(client, name, *inputs, **options):
    body = json.dumps({"inputs": inputs, "options": options})
    return client.post(f"/v1/models/{name}/predict", content=body)


def data_url(path):
    return "data:;base64," + base64.b64encode(Path(path).read_bytes()).decode()


def without_names(lines):
    return [{name: value for name, value in line.items() if name not in ("audio", "image", "file")} for line in lines]


def as_sent(app, given):
    if app == "vqa":
        return {"image": data_url(given[0]), "question": given[1]}
    if app == "forecast":
        return list(csv.DictReader(Path(given).read_text(encoding="utf-8").splitlines()))
    return data_url(given) if app in ("speech", "caption") else given


@pytest.mark.parametrize("app", [app for app in apps.NAMES if app != "graph"])
def test_it_answers_what_the_command_line_prints_in_the_shape_that_it_describes(client, trained, cli, app):
    answer = predict(client, app, *(as_sent(app, each) for each in tiny.inputs(app)))
    results, printed = (
        answer.json()["results"],
        cli("predict", trained(app).folder, "--json", *tiny.arguments(app)).json(),
    )
    assert answer.status_code == 200
    assert_alike(without_names(results), without_names(printed))
    described = client.get("/openapi.json").json()["paths"]["/v1/models/{name}/predict"]["post"]["responses"]["200"]
    shapes = described["content"]["application/json"]["schema"]["properties"]["results"]["items"]["anyOf"]
    assert next(shape["required"] for shape in shapes if shape["title"] == app) == list(results[0])


@pytest.mark.parametrize("app", ["speech", "caption", "forecast", "graph"])
def test_an_uploaded_file_gets_the_result_of_that_file(client, trained, cli, app):
    path = Path(tiny.inputs(app)[0])
    answer = client.post(f"/v1/models/{app}/predict", files={"files": (f"../{path.name}", path.read_bytes())})
    assert_alike(
        without_names(answer.json()["results"]),
        without_names(cli("predict", trained(app).folder, path, "--json").json()),
    )


def test_an_uploaded_table_is_read_by_the_form_s_options_and_named_as_it_was_sent(client):
    files = {"files": ("my rows.csv", b"a,b\nx,Awful.\ny,Lovely.\n")}
    refused = client.post("/v1/models/sentiment/predict", files=files)
    assert refused.status_code == 400 and refused.json()["detail"].startswith("my_rows.csv: It is not clear")
    answer = client.post("/v1/models/sentiment/predict", files=files, data={"source": "b"})
    assert [each["text"] for each in answer.json()["results"]] == ["Awful.", "Lovely."]


def test_messages_name_fields_and_never_flags(client):
    for app, name, content, cause in [
        ("sentiment", "a.csv", b"a,b,c\nx,Awful.,y\n", "Say which, as with source"),
        ("sentiment", "a.txt", b"caf\xe9 was good", "with encoding (such as"),
        ("speech", "a.wav", b"no sound", "not a recording"),
        ("vqa", "a.png", Path(tiny.inputs("vqa")[0][0]).read_bytes(), "Give one with question."),
    ]:
        detail = client.post(f"/v1/models/{app}/predict", files={"files": (name, content)}).json()["detail"]
        assert cause in detail and "--" not in detail


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("beam must be at least 1, not 0.", "“Beam” must be at least 1, not 0."),
        ("It is late. Lower --beam, or pass --skip_bad. Try again.", "It is late. Lower “Beam”. Try again."),
        ("No such folder. Name it with --media.", "No such folder."),
        ("--plot needs a tree.", "plot needs a tree."),
        ("The cell 'a. See --beam' isn't one. Use --beam.", "The cell 'a. See --beam' isn't one. Use “Beam”."),
    ],
)
def test_a_message_calls_an_option_by_its_control_and_drops_advice_that_cannot_be_followed(message, shown):
    assert reworded(message, {"beam": "“Beam”"}) == shown


def test_a_request_may_name_the_ready_patterns_and_no_file(client):
    Path("email").write_text("OWN\tAda\n", encoding="utf-8")
    (found,) = predict(client, "ner", "a@b.org", patterns=["email"]).json()["results"]
    assert [each["label"] for each in found["entities"]] == ["EMAIL"]
    assert "cannot name a file" in predict(client, "ner", "Ada", patterns=["url", "./email"]).json()["detail"]


def test_health_and_the_list_of_models(client):
    assert client.get("/health").json() == {"status": "ok"}
    listed = {each["name"]: each for each in client.get("/v1/models").json()["models"]}
    assert list(listed) == list(apps.NAMES) and listed["handwriting"]["options"][-4:] == [
        "bias",
        "seed",
        "width",
        "tries",
    ]


@pytest.mark.parametrize(
    ("name", "body", "status", "cause"),
    [
        ("nre", '{"inputs": ["a"]}', 404, "Did you mean ner?"),
        ("ner", '{"inputs": ["a"', 400, "cannot be read"),
        ("ner", b"\xff\xfe", 400, "cannot be read"),
        ("ner", '{"inputs": "a"}', 400, "another shape"),
        ("ner", '{"inputs": ' + "[" * 5000 + "]" * 5000 + "}", 400, "limit of 100"),
        ("ner", '{"inputs": ["a", null]}', 422, "Input 1: This model reads text"),
        ("dialogue", '{"inputs": [[1, {"a": []}]]}', 422, "Input 0"),
        ("graph", '{"inputs": [{"nodes": 3}]}', 422, "list of nodes"),
        ("forecast", '{"inputs": [[1, "a"]]}', 422, "Input 0"),
        ("forecast", '{"inputs": [[{"date": "Q1 0000", "x": 1}, {"date": "Q2 0000", "x": 2}]]}', 422, "Input 0"),
        ("graph", '{"inputs": [{"nodes": "[{1: 2}]"}]}', 422, "none of the model's features"),
        ("speech", '{"inputs": ["data:;base64,AAAA"]}', 422, "not a recording"),
        ("translate", '{"inputs": ["a"], "options": {"beam": 0}}', 400, "beam must be at least 1"),
        ("translate", '{"inputs": ["a"], "options": {"bean": 2}}', 400, "Did you mean beam?"),
        ("ner", json.dumps({"inputs": ["a"] * 1001}), 413, "1,000 inputs"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_its_cause(client, name, body, status, cause):
    answer = client.post(f"/v1/models/{name}/predict", content=body)
    assert answer.status_code == status and cause in answer.json()["detail"]


def test_a_request_over_the_limit_is_refused_however_it_is_sent(client):
    for content in b" " * 32_000_001, iter([b" " * 1_000_000] * 33):
        answer = client.post("/v1/models/ner/predict", content=content)
        assert answer.status_code == 413 and "32 MB" in answer.json()["detail"]
    packed = {"files": ("a.txt.gz", gzip.compress((b"a" * 10_000_000 + b"\n") * 4))}
    for name in "ner", "forecast":
        assert client.post(f"/v1/models/{name}/predict", files=packed).status_code == 413


def test_half_a_character_comes_back_as_it_was_sent(client):
    assert predict(client, "sentiment", "a\ud83d").json()["results"][0]["text"] == "a\ud83d"


def test_no_path_or_url_in_a_request_is_opened(client, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as mock:
        url = f"http://127.0.0.1:{mock.getsockname()[1]}/clip.wav"
        for app in "speech", "caption", "vqa", "forecast", "graph":
            path = tiny.arguments(app)[0]
            for named in path, url:
                answer = predict(client, app, {"image": named, "question": "Is it?"} if app == "vqa" else named)
                assert answer.status_code == 422 and "opens no path or URL" in answer.json()["detail"]
        for app, option in [("translate", "plot"), ("handwriting", "style"), ("speech", "words"), ("speech", "lm")]:
            assert "can name a file" in predict(client, app, "a", **{option: str(tmp_path / "a.png")}).json()["detail"]
        table = {"files": ("list.csv", f"audio\n{tiny.inputs('speech')[0]}\n".encode())}
        assert "not a recording" in client.post("/v1/models/speech/predict", files=table).json()["detail"]
        for named in tiny.inputs("speech")[0], url:
            event = {
                "fn_index": 2,
                "session_hash": "a",
                "data": [{"path": named, "meta": {"_type": "gradio.FileData"}}],
            }
            assert client.post("/gradio_api/queue/join", json=event).status_code == 403
            assert client.get(f"/gradio_api/file={named}").status_code == 403
            assert client.get(f"/gradio_api/proxy={named}").status_code == 404
        mock.setblocking(False)
        with pytest.raises(BlockingIOError):
            mock.accept()
    assert not list(tmp_path.iterdir())


def test_the_key_guards_the_api_and_the_page(trained):
    with serving({"ner": rnnsuite.load(trained("ner"))}, api_key="sésame") as address:
        client = httpx.Client(base_url=address, trust_env=False)
        for path in "/", "/config", "/v1/models", "/openapi.json":
            assert client.get(path).status_code == client.get(path, auth=("a", "wrong")).status_code == 401
            assert client.get(path, auth=("anyone", "sésame")).status_code == 200
        assert predict(client, "ner", "Ada").status_code == client.post("/gradio_api/upload").status_code == 401
        assert client.get("/health").status_code == 200
        for headers in {"Authorization": "Bearer sésame".encode()}, {"X-API-Key": "sésame".encode()}:
            assert client.get("/v1/models", headers=headers).status_code == 200


@pytest.fixture
def held(trained, monkeypatch):
    """A model that stays at its work until it is let go, notes its batches, and breaks on the text `break`."""
    model = rnnsuite.load(trained("sentiment"))
    infer, model.batches, model.began, model.go = model.infer, [], threading.Event(), threading.Event()

    def slowly(prepared, options):
        model.began.set()
        model.go.wait(30)
        model.batches.append([text.given for text in prepared])
        if "break" in model.batches[-1]:
            raise RuntimeError("broken")
        return infer(prepared, options)

    monkeypatch.setattr(model, "infer", slowly)
    return model


def test_waiting_requests_share_a_batch_and_one_that_breaks_it_fails_alone(held):
    batcher, options = Batcher(held, 10), held.app.options()
    first = batcher.submit(["first"], options)
    held.began.wait(30)
    good, bad, breaking, last = (batcher.submit(inputs, options) for inputs in (["a", "b"], [3], ["break"], ["c"]))
    held.go.set()
    assert [[result.text for result in each.result()] for each in (first, good, last)] == [["first"], ["a", "b"], ["c"]]
    assert isinstance(bad.result()[0], rnnsuite.DataError) and isinstance(breaking.exception(), RuntimeError)
    assert held.batches[:2] == [["first"], ["a", "b", "break", "c"]]


def test_two_clients_with_one_prompt_get_what_each_would_alone(trained):
    model = rnnsuite.load(trained("lm"))
    batcher = Batcher(model, 10)
    answers = [batcher.submit(["One"], model.app.options(length=30)) for _ in range(5)]
    assert {each.result()[0].text for each in answers} == {model.predict("One", length=30).text}


@pytest.fixture
def endless(trained, monkeypatch):
    """A model that calls its network without end for the text "long", and says when that begins and ends."""
    model = rnnsuite.load(trained("sentiment"))
    model.began, model.ended, infer = threading.Event(), threading.Event(), model.infer

    def working(prepared, options):
        try:
            while prepared[0].given == "long":
                model.began.set()
                infer(prepared, options)
            return infer(prepared, options)
        except rnnsuite.Error:
            model.ended.set()
            raise

    monkeypatch.setattr(model, "infer", working)
    return model


def test_a_long_request_lets_short_ones_pass_and_is_dropped_when_its_client_leaves(endless):
    with serving({"m": endless}, no_page=True) as address, httpx.Client(base_url=address, trust_env=False) as client:
        body = b'{"inputs": ["long"]}'
        with socket.create_connection(("127.0.0.1", httpx.URL(address).port)) as waiting:
            head = f"POST /v1/models/m/predict HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n\r\n"
            waiting.sendall(head.encode() + body)
            assert endless.began.wait(30)
            assert [predict(client, "m", text).json()["results"][0]["text"] for text in "ab"] == ["a", "b"]
            assert not endless.ended.is_set()
        assert endless.ended.wait(30) and predict(client, "m", "c").status_code == 200


def test_a_request_s_work_is_bounded_by_its_options_and_by_the_clock(client, endless):
    answer = predict(client, "translate", "a", beam=256, nbest=256, temperature=100)
    assert answer.status_code == 400 and "at most 32" in answer.json()["detail"]
    with serving({"m": endless}, no_page=True, max_seconds=0.3) as address:
        answer = predict(httpx.Client(base_url=address, timeout=60, trust_env=False), "m", "long")
    assert answer.status_code == 413 and "0.3 seconds of work" in answer.json()["detail"]


def test_an_empty_key_is_refused(cli, monkeypatch):
    assert "key is empty" in cli("serve", "--api_key", "", "--port=0").err
    monkeypatch.setenv("RNNSUITE_API_KEY", " ")
    assert "key is empty" in cli("serve", "--port=0").err


def test_a_full_queue_gets_503_and_the_rest_their_answers(held):
    with serving({"m": held}, queue=2, no_page=True) as address, ThreadPoolExecutor(4) as pool:
        client = httpx.Client(base_url=address, timeout=60, trust_env=False)
        answers = [pool.submit(predict, client, "m", "first")]
        held.began.wait(30)
        answers += [pool.submit(predict, client, "m", "later") for _ in range(3)]
        while not any(each.done() for each in answers):
            time.sleep(0.01)
        assert client.get("/health").status_code == 200 and client.get("/").status_code == 404
        held.go.set()
        assert sorted(each.result().status_code for each in answers) == [200, 200, 200, 503]


def test_the_command_listens_on_this_machine_alone_and_ends_on_sigterm(trained, cli):
    command = [sys.executable, "-m", "rnnsuite", "serve", f"mine={trained('ner').folder}", "--port", "0", "--no_page"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address, port = re.fullmatch(
                r"Serving mine at (http://127\.0\.0\.1:(\d+)).*\n", server.stderr.readline()
            ).groups()
            assert (
                predict(httpx.Client(base_url=address, timeout=60, trust_env=False), "mine", "Ada").status_code == 200
            )
            assert "Choose another --port" in cli("serve", "--port", port).err
        finally:
            server.send_signal(signal.SIGTERM)
        assert (server.wait(30), server.stderr.read()) == (143, "")


def test_a_request_may_name_a_style_of_the_model_but_no_file(tmp_path):
    model = rnnsuite.load("handwriting")
    with serving({"ink": model}) as address, httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
        (result,) = predict(client, "ink", "fox", style="italic").json()["results"]
        assert result["strokes"] == json.loads(json.dumps(model.predict("fox", style="italic").to_dict()))["strokes"]
        refused = predict(client, "ink", "fox", style=str(tmp_path / "a.json"))
        assert refused.status_code == 400 and "italic" in refused.json()["detail"]
