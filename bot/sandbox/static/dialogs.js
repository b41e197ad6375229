// Modals and confirm dialogs.

import { blocks } from "./blocks.js";
import { h, iconButton } from "./dom.js";
import { avatar } from "./messages.js";
import { actOn, change, store } from "./store.js";
import { plain, textObject } from "./text.js";

function dialog(key, label, dismiss, ...children) {
  const oncancel = (event) => {
    event.preventDefault();
    dismiss();
  };
  const mounted = (element) => {
    element.showModal();
    (element.querySelector("textarea, input.field") ?? element).focus();
  };
  return h("dialog", { key, tabindex: -1, "aria-label": label, oncancel, mounted }, children);
}

export function modal() {
  const { modals, app } = store.screen;
  const view = modals.at(-1);
  if (!view) return null;
  const sends = (action) => () => actOn(view, { do: action });
  const busy = store.busy.has(view.key);
  const onsubmit = (event) => {
    event.preventDefault();
    if (view.submit && !busy) actOn(view, { do: "submit" });
  };
  const cancel = view.close ? plain(view.close) : view.submit && "Cancel";
  return dialog(
    view.key,
    plain(view.title),
    sends("cancel"),
    h(
      "form",
      { onsubmit },
      h(
        "header",
        null,
        modals.length > 1 ? iconButton("back", "Previous", sends("cancel")) : avatar(app.id),
        h("h2", null, plain(view.title)),
        iconButton("close", "Close dialog", sends("close"), { key: "close" }),
      ),
      h("div.dialog-body", null, blocks(view)),
      store.toast && h("div.error", { role: "alert" }, store.toast),
      h(
        "footer",
        null,
        cancel && h("button.button", { type: "button", onclick: sends("cancel") }, cancel),
        view.submit &&
          h("button.button.primary", { "aria-busy": String(busy) }, plain(view.submit)),
      ),
    ),
  );
}

export function confirmation() {
  const asked = store.confirming;
  if (!asked) return null;
  const deny = () => change({ confirming: null });
  const accept = () => {
    deny();
    asked.then();
  };
  return dialog(
    "confirmation",
    plain(asked.title),
    deny,
    h("header", null, h("h2", null, plain(asked.title))),
    h("div.dialog-body", null, h("div.text", null, textObject(asked.text))),
    h(
      "footer",
      null,
      h("button.button", { onclick: deny }, plain(asked.deny)),
      h(
        "button.button",
        { class: asked.style ?? "primary", onclick: accept },
        plain(asked.confirm),
      ),
    ),
  );
}
