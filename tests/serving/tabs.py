"""A tab of the page, as its visitor works it."""

from pathlib import Path

from playwright.sync_api import expect

from rnnsuite import apps

CLIP = apps.get("speech").example / "numbers.ogg"


class Tab:
    def __init__(self, page, name):
        page.get_by_role("tab", name=name, exact=True).click()
        self.page, self.panel = page, page.locator("[role=tabpanel]:visible")
        self.result = self.panel.locator(".shown").first

    def __getitem__(self, label):
        return self.panel.get_by_label(label, exact=True).locator("visible=true")

    def press(self, name):
        self.panel.get_by_role("button", name=name).first.click()

    def run(self, text):
        self["Text"].fill(text)
        self["Text"].press("Enter")
        return self.result

    def upload(self, *files):
        """Each is a path, or a name and its content."""
        named = (each if isinstance(each, tuple) else (Path(each).name, Path(each).read_bytes()) for each in files)
        self.panel.locator(".upload input").set_input_files(
            [{"name": name, "mimeType": "", "buffer": content} for name, content in named]
        )
        return self.result

    def shows(self, text):
        expect(self.result).to_contain_text(text)

    def download(self, kind):
        """The file, in the current folder."""
        with self.page.expect_download() as started:
            self.result.get_by_role("link", name=kind, exact=True).click()
        started.value.save_as(path := Path(started.value.suggested_filename).absolute())
        return path
