"""Drives a real Chromium through its DevTools pipe, with no network."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest


class Page:
    def __init__(self, to_browser, from_browser):
        self.to_browser, self.from_browser = to_browser, from_browser
        self.unread, self.count, self.session, self.events = b"", 0, {}, []
        target = self.send("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.send("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def send(self, method, **parameters):
        self.count += 1
        message = {"id": self.count, "method": method, "params": parameters, **self.session}
        os.write(self.to_browser, json.dumps(message).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                part = os.read(self.from_browser, 1 << 16)
                assert part, "the browser ended"
                self.unread += part
            text, _, self.unread = self.unread.partition(b"\0")
            answer = json.loads(text)
            if answer.get("id") == self.count:
                return answer["result"]
            self.events.append(answer)

    def value(self, expression):
        return self.send("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def wait_for(self, expression):
        deadline = time.monotonic() + 60
        while not self.value(f"Boolean({expression})"):
            assert time.monotonic() < deadline, expression
            time.sleep(0.05)

    def open(self, file):
        self.send("Page.navigate", url=Path(file).resolve().as_uri())
        self.wait_for("location.protocol === 'file:' && document.readyState === 'complete'")

    def mouse(self, kind, place, **more):
        self.send("Input.dispatchMouseEvent", type=kind, x=place[0], y=place[1], **more)

    def click(self, element):
        place = self.value(f"(({{x, y}}) => [x + 8, y + 8])({element}.getBoundingClientRect())")
        for kind in ("mousePressed", "mouseReleased"):
            self.mouse(kind, place, button="left", clickCount=1)

    def faults(self):
        """Errors, refusals by the page's policy, dialogs, and requests for anything but the page itself."""
        urls = [event["params"].get("request", {}).get("url", "file:") for event in self.events]
        kinds = ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening")
        errors = [event for event in self.events if event["method"] in kinds]
        return errors + [url for url in urls if not url.startswith(("file:", "data:"))]


@contextmanager
def chromium():
    if shutil.which("chromium") is None:
        pytest.skip("needs chromium")
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --remote-debugging-pipe"
    flags += " --window-size=1100,1000 --user-data-dir=profile --host-resolver-rules='MAP * ~NOTFOUND'"
    # The browser reads commands from descriptor 3, and answers on 4.
    command = ["sh", "-c", f"exec chromium {flags} 3<&0 4>&1 >/dev/null 2>&1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as browser:
        try:
            yield Page(browser.stdin.fileno(), browser.stdout.fileno())
        finally:
            browser.terminate()
