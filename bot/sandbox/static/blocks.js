// Block Kit's layout blocks.

import { control } from "./controls.js";
import { h } from "./dom.js";
import { plain, richText, textObject } from "./text.js";

const text = (object) => h("div.text", { dir: "auto" }, textObject(object));

// The page fetches nothing from elsewhere, so an outside picture is shown by its description.
function picture({ slack_file: file, alt_text: alt, image_url: url }) {
  if (!file) return h("span.no-picture", { role: "img", "aria-label": alt, title: url }, alt);
  const id = file.id ?? file.url.split("/").at(-1);
  return h("img", { src: `/files/${encodeURIComponent(id)}`, alt });
}

function section(block, surface) {
  const { accessory } = block;
  const beside =
    accessory?.type === "image"
      ? picture(accessory)
      : accessory && control(accessory, block, surface);
  return [
    h(
      "div.section-body",
      null,
      block.text && text(block.text),
      block.fields && h("div.fields", null, block.fields.map(text)),
    ),
    beside && h("div.accessory", { class: accessory.type }, beside),
  ];
}

function input(block, surface) {
  const error = surface.errors?.[block.block_id];
  return [
    h("div.label", null, plain(block.label), block.optional && h("span", null, " (optional)")),
    h("div.entry", { class: error && "invalid" }, control(block.element, block, surface)),
    block.hint && h("div.hint", null, plain(block.hint)),
    error && h("div.error", { role: "alert" }, error),
  ];
}

function table(block) {
  const cell = (tag) => (content, index) => {
    const { align = "left", is_wrapped: wrapped } = block.column_settings?.[index] ?? {};
    const words = content.type === "raw_text" ? content.text : richText(content);
    return h(`${tag}.${align}`, { class: wrapped && "wrapped" }, words);
  };
  const [head, ...rows] = block.rows;
  return h(
    "div.table-frame",
    { tabindex: 0 },
    h(
      "table",
      null,
      h("thead", null, h("tr", null, head.map(cell("th")))),
      h(
        "tbody",
        null,
        rows.map((row) => h("tr", null, row.map(cell("td")))),
      ),
    ),
  );
}

const BLOCKS = {
  section,
  input,
  table,
  header: (block) => h("h3", { dir: "auto" }, plain(block.text)),
  divider: () => h("hr"),
  context: (block) => block.elements.map((e) => (e.type === "image" ? picture(e) : text(e))),
  actions: (block, surface) => block.elements.map((element) => control(element, block, surface)),
  image: (block) => [block.title && h("div.caption", null, plain(block.title)), picture(block)],
  rich_text: (block) => h("div.text", null, richText(block)),
};

export function blocks(surface) {
  return surface.blocks.map((block) => {
    // Slack makes up new ids at each edit; only blocks that hold entries need to follow theirs.
    const key = Object.hasOwn(surface.values, block.block_id) ? block.block_id : block.type;
    const props = { key, "data-block": block.block_id };
    return h(`div.block.block-${block.type}`, props, BLOCKS[block.type](block, surface));
  });
}
