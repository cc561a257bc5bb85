// Starts the page. It is a file of its own because the content security policy allows no inline script.
import start from "liftlab-page";

// The Rust program replaces the whole body, so the message stays only if that never starts.
start({ module_or_path: new URL("page.wasm", import.meta.url) }).catch((error: unknown) => {
  document.querySelector(".loading")?.replaceChildren("liftlab could not be loaded. Reload the page to try again.");
  reportError(error);
});
