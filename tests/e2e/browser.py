"""Drives the editor in Chromium as a person would: by the names of controls, and by keys."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from selenium.webdriver import ActionChains, Chrome, ChromeOptions, Keys
from selenium.webdriver.chrome.service import Service

PATIENCE_SECONDS = 20

# Answers once `test`, a function of no arguments, gives something true. It looks on every frame.
WAIT = """
const [deadline, done] = [performance.now() + arguments[0], arguments[arguments.length - 1]];
const all = (selector) => [document, document.getElementById("code")?.shadowRoot]
  .flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])]);
const words = (element) => element.innerText.replace(/\\s+/g, " ").trim();
const look = () => {
  const found = (%s)(...[...arguments].slice(1));
  if (found || performance.now() > deadline) done(found);
  else requestAnimationFrame(look);
};
look();
"""

# The last one, since that is the innermost or the newest.
CONTROL = """(name) => all("button, input, label").findLast((each) =>
  [each.getAttribute("aria-label"), words(each), each.querySelector("bdi")?.textContent]
    .includes(name) || each.title === name)"""


@contextmanager
def chromium() -> Iterator[Any]:
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    flags = "headless disable-gpu disable-dev-shm-usage disable-component-update disable-quic"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    driver = Chrome(options=options, service=Service(shutil.which("chromedriver")))
    try:
        driver.set_script_timeout(2 * PATIENCE_SECONDS)
        yield driver
    finally:
        driver.quit()


class Editor:
    def __init__(self, driver: Any, port: int) -> None:
        self.driver = driver
        self.url = f"http://127.0.0.1:{port}/"
        self.resize(1440, 900)
        self.devtools("Storage.clearDataForOrigin", origin=self.url, storageTypes="all")
        driver.get(self.url)

    def devtools(self, command: str, **parameters: object) -> Any:
        return self.driver.execute_cdp_cmd(command, parameters)

    def resize(self, width: int, height: int, scale: int = 1) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": scale}
        self.devtools("Emulation.setDeviceMetricsOverride", mobile=False, **size)

    def wait(self, test: str, *arguments: object, seconds: float = PATIENCE_SECONDS) -> Any:
        return self.driver.execute_async_script(WAIT % test, 1000 * seconds, *arguments)

    def settle(self) -> None:
        """Waits until every question to the daemon has its answer."""
        assert self.wait("() => !all('[aria-busy=true]').length")

    def texts(self, selector: str) -> Any:
        return self.wait("(selector) => all(selector).map(words)", selector)

    def expect(self, selector: str, *texts: str) -> None:
        """Waits until the elements that match have these texts."""
        test = "(css, texts) => JSON.stringify(all(css).map(words)) === JSON.stringify(texts)"
        assert self.wait(test, selector, texts), (selector, self.texts(selector))

    def expect_part(self, selector: str, part: str) -> None:
        test = "(selector, part) => all(selector).some((each) => words(each).includes(part))"
        assert self.wait(test, selector, part), (part, self.texts(selector))

    def find(self, selector: str) -> Any:
        found = self.wait("(selector) => all(selector)[0]", selector)
        assert found, selector
        return found

    def control(self, name: str) -> Any:
        found = self.wait(CONTROL, name)
        assert found, f"no control {name!r} in: {self.texts('body')}"
        return found

    def click(self, name: str) -> None:
        self.control(name).click()

    def press(self, *keys: str, holding: str | None = None) -> None:
        chain = ActionChains(self.driver, duration=0)
        if holding:
            chain.key_down(holding)
        chain.send_keys(*keys)
        if holding:
            chain.key_up(holding)
        chain.perform()

    def pick(self, picker: str, typed: str) -> None:
        """Opens a picker, searches it and takes the first match."""
        self.settle()
        self.click(picker)
        self.find(".menu")
        self.press(typed, Keys.ENTER)

    def fill(self, field: str, text: str) -> None:
        self.click(field)
        self.press("a", holding=Keys.CONTROL)
        self.press(text)

    def paste(self, text: str) -> None:
        """Replaces the YAML, and leaves the cursor at its end."""
        self.click("YAML")
        self.settle()
        self.find(".cm-content").click()
        self.press("a", holding=Keys.CONTROL)
        self.devtools("Input.insertText", text=text)

    def draft(self, connection: str) -> Any:
        return self.driver.execute_script(f"return localStorage['assay.draft.{connection}']")
