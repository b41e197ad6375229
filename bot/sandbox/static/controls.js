// Block Kit's interactive elements. Each takes the element and its spot (see store.js).

import { h, icon, iconButton } from "./dom.js";
import { change, choose, click, follow, keyOf, store, valueOf } from "./store.js";
import { isSafe, plain, textObject } from "./text.js";

/** Runs `then`, after the element's confirm dialog if it has one. */
function confirmed(element, then) {
  if (element.confirm) change({ menu: null, confirming: { ...element.confirm, then } });
  else then();
}

function button(element, spot) {
  const onclick = () =>
    confirmed(element, () => {
      click(spot);
      if (isSafe(element.url)) follow(element.url);
    });
  const props = {
    type: "button",
    class: element.style,
    "aria-label": element.accessibility_label,
    "aria-busy": String(store.busy.has(keyOf(spot))),
    onclick,
  };
  return h("button.button", props, plain(element.text));
}

function overflow(element, spot) {
  const key = keyOf(spot);
  const open = store.menu === key;
  const pick = (option) =>
    confirmed(element, () => {
      choose(spot, option.value);
      if (isSafe(option.url)) follow(option.url);
    });
  const item = (option) =>
    h(
      "button",
      { type: "button", role: "menuitem", onclick: () => pick(option) },
      plain(option.text),
    );
  const toggle = {
    type: "button",
    "aria-label": "More options",
    "aria-expanded": String(open),
    onclick: () => change({ menu: open ? null : key }),
  };
  return h(
    "div.overflow",
    null,
    h("button.button", toggle, icon("more")),
    open && h("div.menu", { role: "menu", mounted: placeMenu }, element.options.map(item)),
  );
}

// Fixed, so that no scrolling pane clips it, and moved to stay on the screen.
function placeMenu(menu) {
  const anchor = menu.previousSibling.getBoundingClientRect();
  const { width, height } = menu.getBoundingClientRect();
  const below = anchor.bottom + height + 8 < innerHeight;
  menu.style.left = `${Math.max(8, anchor.right - width)}px`;
  menu.style.top = `${below ? anchor.bottom + 4 : anchor.top - height - 4}px`;
}

function choices(element, spot) {
  const many = element.type === "checkboxes";
  const chosen = [valueOf(spot) ?? []].flat();
  const row = (option) => {
    const checked = chosen.includes(option.value);
    const toggled = element.options
      .map((other) => other.value)
      .filter((value) => (value === option.value ? !checked : chosen.includes(value)));
    const onchange = () => confirmed(element, () => choose(spot, many ? toggled : option.value));
    return h(
      "label.choice",
      { key: option.value },
      h("input", { type: many ? "checkbox" : "radio", checked, onchange }),
      h(
        "span.text",
        null,
        textObject(option.text),
        option.description && h("small", null, textObject(option.description)),
      ),
    );
  };
  return h("div.choices", { role: many ? "group" : "radiogroup" }, element.options.map(row));
}

function optionGroups(element) {
  if (!element.type.includes("users")) return element.option_groups ?? [element];
  const options = store.screen.people.map(({ id, name }) => ({ value: id, text: { text: name } }));
  return [{ options }];
}

function dropdown(element, spot, value, hidden, pick) {
  const placeholder = element.placeholder ? plain(element.placeholder) : "Select an item";
  const groups = optionGroups(element).map((group) => {
    const options = group.options
      .filter((option) => !hidden.includes(option.value))
      .map((option) => h("option", { value: option.value }, plain(option.text)));
    return group.label ? h("optgroup", { label: plain(group.label) }, options) : options;
  });
  const onchange = ({ target: { value: picked } }) => confirmed(element, () => pick(picked));
  return h(
    "select.field",
    { value, onchange, "aria-label": spot.label ?? placeholder, class: !value && "empty" },
    h("option", { value: "", disabled: !spot.optional }, placeholder),
    groups,
  );
}

const select = (element, spot) =>
  dropdown(element, spot, valueOf(spot) ?? "", [], (value) => choose(spot, value || null));

function multiSelect(element, spot) {
  const chosen = valueOf(spot) ?? [];
  const tag = ({ value, text }) =>
    h(
      "span.tag",
      { key: value },
      plain(text),
      iconButton("close", `Remove ${plain(text)}`, () =>
        choose(
          spot,
          chosen.filter((other) => other !== value),
        ),
      ),
    );
  const options = optionGroups(element).flatMap((group) => group.options);
  return h(
    "div.multi",
    null,
    options.filter((option) => chosen.includes(option.value)).map(tag),
    dropdown(element, spot, "", chosen, (value) => value && choose(spot, [...chosen, value])),
  );
}

function textInput(element, spot) {
  const triggers = element.dispatch_action_config?.trigger_actions_on ?? ["on_enter_pressed"];
  const sends = (trigger) => spot.dispatches && triggers.includes(trigger);
  return h(element.multiline ? "textarea.field" : "input.field", {
    value: valueOf(spot) ?? "",
    rows: element.multiline && 6,
    dir: "auto",
    placeholder: element.placeholder ? plain(element.placeholder) : "Write something",
    "aria-label": spot.label,
    oninput: ({ target }) => {
      store.drafts.set(keyOf(spot), target.value);
      if (sends("on_character_entered")) choose(spot, target.value);
    },
    onkeydown: (event) => {
      if (event.key !== "Enter" || event.shiftKey || !sends("on_enter_pressed")) return;
      event.preventDefault();
      choose(spot, event.target.value);
    },
  });
}

const CONTROLS = {
  button,
  overflow,
  checkboxes: choices,
  radio_buttons: choices,
  static_select: select,
  users_select: select,
  multi_static_select: multiSelect,
  multi_users_select: multiSelect,
  plain_text_input: textInput,
};

export function control(element, block, surface) {
  const node = CONTROLS[element.type](element, {
    surface,
    block: block.block_id,
    action: element.action_id,
    label: block.label && plain(block.label),
    optional: block.optional,
    dispatches: block.dispatch_action,
  });
  Object.assign(node.props, { key: element.action_id, "data-action": element.action_id });
  return node;
}
